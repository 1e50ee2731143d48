"""What teams call the sections of a PRD. Each name is matched whole: "User management" is not "Users"."""

QUALITY_NAMES = (
    "performance|scalability|availability|reliability|accessibility|usability|maintainability|compatibility|"
    "portability|security|privacy|compliance|observability|locali[sz]ation|internationali[sz]ation"
)
# Words that may stand before any name.
QUALIFIERS = """
the|our|key|main|core|primary|secondary|business|product|project|user|customer|target|proposed|technical|
design|known|high level|detailed|external|internal|architecture|architectural|potential|top|mvp|v1|other|
additional|identified|major|initial|overall|general|specific|critical|explicit|remaining|strategic
"""
# By topic, the more specific first. Line breaks mean nothing.
NAMES = {
    "housekeeping": """
change ?log|(?:revision|version|document|change) (?:history|control)|(?:table of )?contents|references?|
sign offs?|approvals?|disclaimer|progress tracker
""",
    "matrix": ".*traceability(?: matrix)?|.*coverage matrix|rtm",
    "out_of_scope": """
(?:what is |whats |explicitly )?(?:out of|not in) scope(?: .*)?|non ?goals?(?: .*)?|out|exclusions|excluded|
not included|no gos|(?:what )?(?:we are |were )?not (?:doing|building)|wont (?:have|do)|
future(?: work| considerations| enhancements| scope)?|post (?:mvp|launch|v1)(?: scope)?|later|
nicht ziele|fuera de alcance|hors périmètre|対象外|非目标|вне рамок
""",
    "qualities": f"""
non ?functional(?: requirements?)?|nfrs?|quality (?:attributes|requirements)|
(?:{QUALITY_NAMES}|operational) requirements|performance|scalability|accessibility|usability|
nicht ?funktionale anforderungen|requisitos no funcionales|exigences non fonctionnelles|非機能要件|
非功能性?需求|нефункциональные требования
""",
    "criteria": """
acceptance(?: criteria| tests?| scenarios)?|acs?|
akzeptanzkriterien|criterios de aceptación|critères dacceptation|受け?入れ?(?:基準|条件)|验收标准|
критерии при[её]мки
""",
    "edge_cases": "(?:edge|corner) cases?",
    "rules": "rules|geschäftsregeln",
    "requirements": r"""
(?:\w+ ){0,2}requirements?|stories|features?(?: list| set)?|functionality|capabilities|use cases|functional|
(?:must|should|could|nice to) haves?|
(?:funktionale )?anforderungen|requisitos(?: funcionales)?|exigences(?: fonctionnelles)?|(?:機能)?要件|
(?:功能)?需求|(?:функциональные )?требования
""",
    "summary": """
(?:executive )?summary|overview|tl ?dr|description|what is (?:it|this)|
zusammenfassung|überblick|resumen|résumé|概要|概述|обзор
""",
    "vision": "vision(?: statement)?|(?:elevator )?pitch|mission|value proposition",
    "problem": """
problems?(?: statement| definition| alignment| space)?|motivation|opportunity|need|case|
why(?: now| this| are we .*)?|pain points|what problem .*|impact of inaction|
root causes?|why is this important|problema|課題|проблема
""",
    "background": """
background(?: context)?|context|introduction|abstract|purpose|current (?:situation|state)|hintergrund|contexte|背景
""",
    "still_open": "what(?: is|s) still open",
    "alternatives": """
alternatives?(?: considered| solutions| approaches)?|options(?: considered)?
""",
    "approach": """
solution(?: overview| summary| alignment)?|approach|proposal|how it works|
what (?:we are|were|are we) building|lösung|solución|解決策|解决方案|решение
""",
    "metrics": r"""
(?:success )?(?:metrics?|measures)|success(?: criteria)?|kpis?|key results|north star(?: metric)?|
measur\w+ (?:of )?success|performance indicators|measurable outcomes|
how (?:will |do )?we (?:will )?(?:measure|know).*|kennzahlen|métricas|(?:成功)?指[標标]|метрики
""",
    "goals": """
goals?|objectives?|okrs?|(?:desired )?outcomes|ziele|objetivos|objectifs|目[標的标]|цели
""",
    "personas": """
personas?|users?|audiences?|customers?|actors|user (?:roles|types|segments|classes)|
who (?:is (?:it|this)|its|it is|this is) for|who has this problem|
zielgruppen?|usuarios|utilisateurs|ペルソナ|対象ユーザー|目标用户|пользователи
""",
    "journey": "journeys?(?: map)?|flows?|workflows?|happy path",
    "scope": """
(?:what is |whats )?(?:in )?scope(?: of work| for .*)?|in|included|deliverables|mvp|
umfang|alcance|périmètre|(?:対象)?範囲|范围
""",
    "constraints": """
constraints?|limitations|
randbedingungen|restricciones|contraintes|制約|约束|ограничения
""",
    "dependencies": "dependenc(?:y|ies)|abhängigkeiten",
    "assumptions": "assumptions?|hypothes[ie]s|annahmen|supuestos|hypothèses|前提(?:条件)?|假设|допущения",
    "risks": """
risks?(?: register| assessment| analysis| log| management)?|rabbit holes|
risiken|riesgos|risques|リスク|风险|риски
""",
    "questions": """
(?:open |outstanding |unresolved |resolved |answered |closed )?questions?|open (?:issues|items|points)|faqs?|
q&a|unknowns|offene fragen|preguntas abiertas|questions ouvertes|未決事項|待定问题|открытые вопросы
""",
    "decisions": "decisions?(?: log| made| records?)?|adrs|entscheidungen|決定事項",
    "glossary": """
glossary(?: of terms)?|definitions|terminology|terms|acronyms|entities|
glossar|glosario|glossaire|用語集?|术语表?|глоссарий
""",
    "milestones": r"""
milestones?|timelines?|schedule|roadmap|phases|phasing|dates|
(?:release|launch|roll ?out|delivery|implementation|development)(?: plan| phases| timeline| roadmap| schedule)|
roll ?out|meilensteine|zeitplan|hitos|jalons|マイルストーン|里程碑
""",
    "security": """
(?:security|privacy|threats?)(?: considerations| model| review)?|data protection|sicherheit
""",
    "operations": """
(?:operations|operational|reliability)(?: considerations| readiness| review)?|monitoring|rollback(?: plan)?|
failure modes|observability|betrieb
""",
    "other": r"""
(?:\w+ ){0,2}(?:architecture|stack|schemas?|data models?|endpoints|structure|diagrams?|wireframes?|mockups?)|
competit\w+(?: \w+)?|market(?: \w+)?|test(?:ing|s)?(?: plan| strategy)?|implementation(?: details| notes)?|
stakeholders?|team|resources|budget|pricing|next steps|tasks|action items|conclusion|examples?|links|
related(?: \w+)?|research(?: \w+)?|benefits|pros|cons|mitigations?(?: strategies| plan)?|files(?: .*)?
""",
}
# A heading with one of these words may be about the topic. The first that matches wins.
HINTS = {
    "out_of_scope": """
out of scope|non ?goals?|not (?:in|included|doing|building|planned|supported)|wont|will not|excluded|future|
deferred|post (?:mvp|launch|v1)|does not|is not
""",
    "criteria": "acceptance|definition of done|(?:release|exit|launch|done) criteria",
    "edge_cases": "edge cases?",
    "metrics": "metrics?|kpis?|success|key results|indicators",
    "risks": "risks?|concerns|challenges|pitfalls",
    "questions": "questions?|unresolved|open (?:decisions|issues|items)|tbd|to be decided",
    "assumptions": "assumptions?",
    "constraints": "constraints?|limitations",
    "personas": "personas?|audiences?|(?:target|primary|secondary) (?:users?|customers?)|who",
    "requirements": "requirements?|stor(?:y|ies)|features?|capabilities|functionality|epics?|use cases?",
    "scope": "scope|mvp",
    "goals": "goals?|objectives?",
    "decisions": "decisions",
    "alternatives": "alternatives",
    "milestones": "milestones?|timeline|roadmap",
}
