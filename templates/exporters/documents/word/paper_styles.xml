{# The styles of a document with a cover, numbered headings and appendices. #}
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Logo">
  <w:name w:val="Logo"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="120"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Organisation">
  <w:name w:val="Organisation"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="0"/></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="22"/><w:szCs w:val="22"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="DocumentKind">
  <w:name w:val="Document Kind"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:pBdr><w:top w:val="single" w:sz="24" w:space="14" w:color="{{ colour }}"/></w:pBdr><w:spacing w:before="{% if width > 10000 %}700{% else %}2000{% endif %}" w:after="80"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:color w:val="{{ accent }}"/><w:sz w:val="26"/><w:szCs w:val="26"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Title">
  <w:name w:val="Title"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:after="120" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="60"/><w:szCs w:val="60"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="LongTitle">
  <w:name w:val="Long Title"/><w:basedOn w:val="Title"/><w:qFormat/>
  <w:rPr><w:sz w:val="40"/><w:szCs w:val="40"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Subtitle">
  <w:name w:val="Subtitle"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="600"/></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="28"/><w:szCs w:val="28"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="CoverFact">
  <w:name w:val="Cover Fact"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:tabs><w:tab w:val="left" w:pos="1500"/></w:tabs><w:ind w:left="1500" w:hanging="1500"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Appendix1">
  <w:name w:val="Appendix Heading"/><w:basedOn w:val="Heading1"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:numPr><w:ilvl w:val="0"/><w:numId w:val="3"/></w:numPr><w:ind w:left="0" w:firstLine="0"/><w:outlineLvl w:val="0"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Appendix2">
  <w:name w:val="Appendix Subheading"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="260" w:after="100"/><w:outlineLvl w:val="2"/></w:pPr>
  <w:rPr><w:b/><w:bCs/><w:sz w:val="21"/><w:szCs w:val="21"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListBullet">
  <w:name w:val="List Bullet"/><w:basedOn w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:numPr><w:numId w:val="2"/></w:numPr><w:spacing w:before="0" w:after="70"/><w:ind w:left="360" w:hanging="360"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListNumber">
  <w:name w:val="List Number"/><w:basedOn w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="70"/><w:ind w:left="360" w:hanging="360"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="ListContinue">
  <w:name w:val="List Continue"/><w:basedOn w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="70"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Details">
  <w:name w:val="Item Details"/><w:basedOn w:val="Normal"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="50"/></w:pPr>
  <w:rPr><w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}"/><w:color w:val="5C5C6E"/><w:sz w:val="17"/><w:szCs w:val="17"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:customStyle="1" w:styleId="Figure">
  <w:name w:val="Figure"/><w:basedOn w:val="Normal"/><w:next w:val="Caption"/><w:qFormat/>
  <w:pPr><w:keepNext/><w:spacing w:before="120" w:after="40"/></w:pPr>
</w:style>
<w:style w:type="paragraph" w:styleId="Caption">
  <w:name w:val="caption"/><w:basedOn w:val="Normal"/><w:next w:val="BodyText"/><w:qFormat/>
  <w:pPr><w:spacing w:before="0" w:after="160"/></w:pPr>
  <w:rPr><w:color w:val="5C5C6E"/><w:sz w:val="16"/><w:szCs w:val="16"/></w:rPr>
</w:style>
<w:style w:type="character" w:customStyle="1" w:styleId="ItemKey">
  <w:name w:val="Item Key"/>
  <w:rPr><w:noProof/><w:color w:val="5C5C6E"/><w:sz w:val="15"/><w:szCs w:val="15"/></w:rPr>
</w:style>
