{# The styles of a feature's own document, which has no cover and does not number its headings. #}
{% for size, above in plain_headings %}
<w:style w:type="paragraph" w:styleId="Heading{{ forloop.counter }}">
  <w:name w:val="heading {{ forloop.counter }}"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:keepLines/><w:spacing w:before="{{ above }}" w:after="100"/><w:outlineLvl w:val="{{ forloop.counter0 }}"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="{{ size }}"/><w:szCs w:val="{{ size }}"/></w:rPr>
</w:style>
{% endfor %}
<w:style w:type="paragraph" w:styleId="Title">
  <w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="44"/><w:szCs w:val="44"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Subtitle">
  <w:name w:val="Subtitle"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:after="240"/></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="18"/><w:szCs w:val="18"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListBullet">
  <w:name w:val="List Bullet"/><w:basedOn w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:spacing w:after="50"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListNumber">
  <w:name w:val="List Number"/><w:basedOn w:val="ListBullet"/><w:qFormat/>
</w:style>
<w:style w:type="paragraph" w:styleId="ListContinue">
  <w:name w:val="List Continue"/><w:basedOn w:val="BodyText"/><w:qFormat/>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="GutterKey">
  <w:name w:val="Gutter Key"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/>
  <w:pPr><w:keepNext/><w:spacing w:after="0" w:line="240" w:lineRule="auto"/><w:jc w:val="right"/></w:pPr>
  <w:rPr><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Byline">
  <w:name w:val="Disco Byline"/><w:basedOn w:val="Subtitle"/><w:next w:val="BodyText"/>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="AddedKey">
  <w:name w:val="Disco Key"/><w:basedOn w:val="Key"/>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="Details">
  <w:name w:val="Disco Details"/>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="17"/><w:szCs w:val="17"/></w:rPr>
</w:style>
