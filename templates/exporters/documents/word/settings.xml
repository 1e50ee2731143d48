{% if headings %}<w:embedTrueTypeFonts/>{% endif %}
{# Word offers to fill in the page numbers of the contents when it opens the file. #}
<w:updateFields w:val="true"/>
<w:compat>
  <w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/>
</w:compat>
