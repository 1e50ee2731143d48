{# The look of a Word file. The schema fixes the order of the elements within each style. #}
<w:docDefaults>
  <w:rPrDefault><w:rPr><w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}" w:cs="Arial"/><w:color w:val="1E1E2E"/><w:sz w:val="{{ plain_headings|yesno:'20,19' }}"/><w:szCs w:val="20"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>
  <w:pPrDefault><w:pPr><w:spacing w:after="80" w:line="271" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal">
  <w:name w:val="Normal"/><w:qFormat/>
  <w:pPr><w:widowControl/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="BodyText">
  <w:name w:val="Body Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
  {% if headings %}<w:pPr><w:spacing w:before="40" w:after="110"/></w:pPr>{% endif %}
</w:style>
{% for pattern, size, above, room in headings %}
<w:style w:type="paragraph" w:styleId="Heading{{ forloop.counter }}">
  <w:name w:val="heading {{ forloop.counter }}"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:numPr><w:ilvl w:val="{{ forloop.counter0 }}"/><w:numId w:val="1"/></w:numPr><w:spacing w:before="{{ above }}" w:after="80"/><w:outlineLvl w:val="{{ forloop.counter0 }}"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="{{ size }}"/><w:szCs w:val="{{ size }}"/></w:rPr>
</w:style>
{% endfor %}
{% if plain_headings %}{% include "exporters/documents/word/text_styles.xml" %}{% else %}{% include "exporters/documents/word/paper_styles.xml" %}{% endif %}
<w:style w:type="paragraph" w:styleId="TOCHeading">
  <w:name w:val="TOC Heading"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:pageBreakBefore/><w:spacing w:before="0" w:after="200"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="29"/><w:szCs w:val="29"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="TOC1">
  <w:name w:val="toc 1"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:tabs><w:tab w:val="left" w:pos="440"/><w:tab w:val="right" w:leader="dot" w:pos="{{ width }}"/></w:tabs><w:spacing w:before="90" w:after="20"/></w:pPr>
  <w:rPr><w:b/><w:bCs/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="TOC2">
  <w:name w:val="toc 2"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:tabs><w:tab w:val="left" w:pos="940"/><w:tab w:val="right" w:leader="dot" w:pos="{{ width }}"/></w:tabs><w:spacing w:before="0" w:after="20"/><w:ind w:left="440"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Header">
  <w:name w:val="header"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:tabs><w:tab w:val="right" w:pos="{{ width }}"/></w:tabs></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Footer">
  <w:name w:val="footer"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Aside">
  <w:name w:val="Aside"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Quote">
  <w:name w:val="Quote"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:left w:val="single" w:sz="12" w:space="8" w:color="{{ colour }}"/></w:pBdr></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="CodeBlock">
  <w:name w:val="Code Block"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:shd w:val="clear" w:color="auto" w:fill="F3F1ED"/><w:spacing w:before="60" w:after="100" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:noProof/><w:sz w:val="17"/><w:szCs w:val="17"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Rule">
  <w:name w:val="Rule"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:bottom w:val="single" w:sz="4" w:space="1" w:color="DEDBD5"/></w:pBdr></w:pPr>
  <w:rPr><w:sz w:val="8"/><w:szCs w:val="8"/></w:rPr>
</w:style>
{# Unless it names the font and the colour, LibreOffice ignores those of code and links in a table. #}
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableText">
  <w:name w:val="Table Text"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="50" w:line="252" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}"/><w:color w:val="1E1E2E"/><w:sz w:val="17"/><w:szCs w:val="17"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="TableHeading">
  <w:name w:val="Table Heading"/><w:basedOn w:val="TableText"/><w:qFormat/>
  <w:pPr><w:keepNext/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:color w:val="5C5C6E"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="AfterTable">
  <w:name w:val="After Table"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:after="0" w:line="140" w:lineRule="exact"/></w:pPr>
  <w:rPr><w:sz w:val="8"/><w:szCs w:val="8"/></w:rPr>
</w:style>
{% for tone, ink, wash in tones %}
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Notice{{ tone }}">
  <w:name w:val="Disco Notice {{ tone }}"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:keepLines/><w:pBdr><w:top w:val="single" w:sz="4" w:space="6" w:color="{{ wash }}"/><w:left w:val="single" w:sz="24" w:space="8" w:color="{{ ink }}"/><w:bottom w:val="single" w:sz="4" w:space="6" w:color="{{ wash }}"/></w:pBdr><w:shd w:val="clear" w:color="auto" w:fill="{{ wash }}"/><w:spacing w:before="240" w:after="240"/><w:ind w:left="220"/></w:pPr>
  <w:rPr><w:color w:val="{{ ink }}"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Badge{{ tone }}">
  <w:name w:val="Badge {{ tone }}"/>
  <w:rPr><w:b/><w:bCs/><w:color w:val="{{ ink }}"/><w:sz w:val="16"/><w:szCs w:val="16"/><w:shd w:val="clear" w:color="auto" w:fill="{{ wash }}"/></w:rPr>
</w:style>
{% endfor %}
<w:style w:type="character" w:customStyle="1" w:styleId="Key">
  <w:name w:val="Key"/>
  <w:rPr><w:noProof/><w:color w:val="5C5C6E"/><w:sz w:val="17"/><w:szCs w:val="17"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="KeyLink">
  <w:name w:val="Key Link"/>
  <w:rPr><w:noProof/><w:color w:val="{{ accent }}"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Label">
  <w:name w:val="Label"/>
  <w:rPr><w:b/><w:bCs/><w:color w:val="5C5C6E"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Code">
  <w:name w:val="Code"/>
  <w:rPr><w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/><w:noProof/><w:shd w:val="clear" w:color="auto" w:fill="F3F1ED"/></w:rPr>
</w:style>
<w:style w:type="character" w:styleId="Hyperlink">
  <w:name w:val="Hyperlink"/>
  <w:rPr><w:color w:val="{{ accent }}"/><w:u w:val="single"/></w:rPr>
</w:style>
<w:style w:type="table" w:customStyle="1" w:styleId="Listing">
  <w:name w:val="Listing"/>
  <w:tblPr>
    <w:tblBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="DEDBD5"/><w:bottom w:val="single" w:sz="4" w:space="0" w:color="DEDBD5"/><w:insideH w:val="single" w:sz="4" w:space="0" w:color="DEDBD5"/></w:tblBorders>
    <w:tblCellMar><w:top w:w="70" w:type="dxa"/><w:left w:w="100" w:type="dxa"/><w:bottom w:w="20" w:type="dxa"/><w:right w:w="100" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="8" w:space="0" w:color="{{ colour }}"/></w:tcBorders><w:shd w:val="clear" w:color="auto" w:fill="F3F1ED"/></w:tcPr></w:tblStylePr>
</w:style>
