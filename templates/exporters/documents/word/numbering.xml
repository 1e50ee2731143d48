{# 1 numbers the headings, 2 is for bullets, each numbered list gets its own copy of 3, and 4 letters the appendices. #}
<w:abstractNum w:abstractNumId="1">
  <w:multiLevelType w:val="multilevel"/>
  {% for pattern, size, above, room in headings %}
    <w:lvl w:ilvl="{{ forloop.counter0 }}">
      <w:start w:val="1"/><w:numFmt w:val="decimal"/><w:pStyle w:val="Heading{{ forloop.counter }}"/>
      <w:lvlText w:val="{{ pattern }}"/>
      <w:pPr><w:ind w:left="{{ room }}" w:hanging="{{ room }}"/></w:pPr>
      <w:rPr><w:color w:val="{{ accent }}"/></w:rPr>
    </w:lvl>
  {% endfor %}
</w:abstractNum>
<w:abstractNum w:abstractNumId="2">
  <w:multiLevelType w:val="hybridMultilevel"/>
  {% for level in levels %}
    <w:lvl w:ilvl="{{ level }}"><w:start w:val="1"/><w:numFmt w:val="bullet"/><w:lvlText w:val="{% cycle '•' '–' %}"/></w:lvl>
  {% endfor %}
</w:abstractNum>
<w:abstractNum w:abstractNumId="3">
  <w:multiLevelType w:val="hybridMultilevel"/>
  {% for level in levels %}
    <w:lvl w:ilvl="{{ level }}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="%{{ forloop.counter }}."/></w:lvl>
  {% endfor %}
</w:abstractNum>
<w:abstractNum w:abstractNumId="4">
  <w:multiLevelType w:val="singleLevel"/>
  <w:lvl w:ilvl="0">
    <w:start w:val="1"/><w:numFmt w:val="upperLetter"/>{% if headings %}<w:pStyle w:val="Appendix1"/>{% endif %}
    <w:suff w:val="space"/><w:lvlText w:val="Appendix %1 "/><w:rPr><w:color w:val="{{ accent }}"/></w:rPr>
  </w:lvl>
</w:abstractNum>
<w:num w:numId="1"><w:abstractNumId w:val="1"/></w:num>
<w:num w:numId="2"><w:abstractNumId w:val="2"/></w:num>
<w:num w:numId="3"><w:abstractNumId w:val="4"/></w:num>
