"""What teams call the sections of a PRD. Line breaks in these patterns mean nothing."""

QUALITY_NAMES = (
    "performance|scalability|availability|reliability|accessibility|usability|maintainability|compatibility|"
    "portability|security|privacy|compliance|observability|locali[sz]ation|internationali[sz]ation"
)
# Words that may stand before any name.
QUALIFIERS = """
the|our|key|main|core|primary|secondary|business|product|project|user|customer|target|proposed|technical|
design|known|high level|detailed|external|internal|architecture|architectural|potential|top|mvp|v1|other|
additional|identified|major|initial|overall|general|specific|critical|explicit|remaining|strategic|intended|
suggested
"""
# By topic, the more specific first. Each name is matched whole: "User management" is not "Users".
NAMES = {
    "housekeeping": """
change ?log|(?:revision|version|document|change) (?:history|control|info(?:rmation)?)|(?:table of )?contents|
references?|sign offs?|approvals?|disclaimer|progress tracker|toc|目录|목차
""",
    "matrix": ".*traceability(?: matrix)?|.*coverage (?:matrix|map)|rtm",
    "out_of_scope": """
(?:what is |whats |explicitly |features? )?(?:out of|not in) scope(?: .*)?|non ?goals?(?: .*)?|anti goals|out|
exclusions|excluded|not included|no gos|(?:what )?(?:we are |were )?not (?:doing|building)|wont (?:have|do)|
future(?: work| considerations| enhancements| scope)?|post (?:mvp|launch|v1)(?: scope)?|later|
nicht ziele|(?:nicht im|außerhalb des) (?:umfangs?|scopes?)|abgrenzung|fuera del? alcance|fora d[eo] escopo|
hors (?:du )?(?:périmètre|scope)|non objectifs|fuori (?:ambito|scope|perimetro)|buiten (?:de )?scope|
対象外|スコープ外|非目标|
범위 외|비목표|вне рамок
""",
    "qualities": f"""
non ?functional(?: requirements?)?|nfrs?|quality (?:attributes|requirements)|
(?:{QUALITY_NAMES}|operational) requirements|performance|scalability|accessibility|usability|
nicht ?funktionale anforderungen|requisitos no funcionales|requisitos não funcionais|
exigences non fonctionnelles|非機能要件|非功能性?需求|비기능적? 요구 ?사항|нефункциональные требования
""",
    "criteria": """
acceptance(?: criteria| tests?| scenarios)?|acs?|akzeptanzkriterien|criterios de aceptación|
critérios de aceit\\w+|critères dacceptation|受け?入れ?(?:基準|条件)|验收标准|(?:수용|인수) (?:기준|조건)|
критерии при[её]мки
""",
    "edge_cases": "(?:edge|corner) cases?",
    "rules": "rules|geschäftsregeln|reglas de negocio|regras de negócio|业务规则",
    "requirements": r"""
(?:\w+ ){0,2}requirements?|stories|features?(?: list| set)?|functionality|capabilities|use cases|functional|
(?:must|should|could|nice to) haves?|
(?:funktionale )?anforderungen|requisiti(?: funzionali)?|(?:functionele )?eisen|
requisitos(?: funcionales| funcionais)?|exigences(?: fonctionnelles)?|
(?:機能)?要件|(?:功能)?需求|用户故事|(?:기능적? )?요구 ?사항|(?:функциональные )?требования
""",
    "summary": """
(?:executive )?summary|overview|tl ?dr|description|what is (?:it|this)|one liner|
zusammenfassung|überblick|resumen|résumé|resumo|visão geral|概要|(?:产品|项目)?概述|개요|обзор
""",
    "vision": "vision(?: statement)?|(?:elevator )?pitch|mission|value proposition",
    "problem": """
problems?(?: statement| definition| alignment| space)?|motivation|opportunity|need|case|
why(?: now| this| are we .*)?|pain points|what problem .*|impact of inaction|
root causes?|why is this important|problema|課題|问题(?:陈述)?|проблема
""",
    "background": """
background(?: context)?|context|introduction|abstract|purpose|current (?:situation|state)|
hintergrund|contexte|contexto|(?:项目)?背景|배경
""",
    "still_open": "what(?: is|s) still open",
    "alternatives": "alternatives?(?: considered| solutions| approaches)?|options(?: considered)?",
    "approach": """
solution(?: overview| summary| alignment)?|approach|proposal|recommendation|how it works|
what (?:we are|were|are we) building|lösung|solución|solução|解決策|解决方案|решение
""",
    "metrics": r"""
(?:success )?(?:metrics?|measures)|success(?: criteria)?|kpis?|key results|north star(?: metric)?|
(?:measur\w+|metrics) (?:of |for )?success|performance indicators|measurable outcomes|what success looks like|
how (?:will |do )?we (?:will )?(?:measure|know).*|
kennzahlen|métricas(?: de \w+)?|(?:成功)?指[標标]|성공 지표|метрики(?: успеха)?
""",
    "goals": """
goals?|objectives?|okrs?|(?:desired )?outcomes|ziele|objetivos|objectifs|obiettivi|doelen|目[標的标]|목표|цели
""",
    "personas": """
personas?|users?|audiences?|customers?|actors|user (?:roles|types|segments|classes|groups)|
who (?:is (?:it|this)|its|it is|this is) for|who has this problem|
zielgruppen?|usuarios|usuários|público alvo|utilisateurs|ペルソナ|(?:対象|ターゲット)ユーザー|
目标用户|用户|角色|用户画像|
(?:대상|타겟) 사용자|пользователи|целевая аудитория
""",
    "journey": "journeys?(?: map)?|flows?|workflows?|happy path",
    "scope": """
(?:what is |whats )?(?:in )?scope(?: of work| for .*)?|in|included|deliverables|mvp|
umfang|ambito|alcance|escopo|périmètre|(?:対象)?範囲|范围|범위
""",
    "constraints": """
constraints?|limitations|randbedingungen|restricciones|restrições|contraintes|制約|约束|제약 ?(?:사항|조건)|
ограничения
""",
    "dependencies": "dependenc(?:y|ies)|abhängigkeiten",
    "assumptions": """
assumptions?|hypothes[ie]s|annahmen|supuestos|premissas|hypothèses|前提(?:条件)?|假设|가정|допущения
""",
    "risks": """
risks?(?: register| assessment| analysis| log| management)?|rabbit holes|
risiken|riesgos|riscos|risques|rischi|risicos|リスク|风险|리스크|риски
""",
    "questions": """
(?:open |outstanding |unresolved |resolved |answered |closed )?questions?|open (?:issues|items|points)|faqs?|
q&a|unknowns|offene fragen|preguntas abiertas|questions ouvertes|未決事項|待定问题|открытые вопросы
""",
    "decisions": "decisions?(?: log| made| records?)?|adrs|entscheidungen|決定事項",
    "glossary": """
glossary(?: of terms)?|definitions|terminology|terms|acronyms|
glossar|glosario|glossário|glossaire|用語集?|术语表?|глоссарий
""",
    "milestones": """
milestones?|timelines?|schedule|roadmap|phases|phasing|dates|roll ?out|
(?:release|launch|roll ?out|delivery|implementation|development) (?:plan|phases|timeline|roadmap|schedule)|
meilensteine|zeitplan|hitos|cronograma|jalons|マイルストーン|里程碑|마일스톤
""",
    "security": """
(?:security|privacy|threats?)(?: considerations| model| review)?|data protection|abuse(?: cases)?|sicherheit
""",
    "operations": """
(?:operations|operational|reliability)(?: considerations| readiness| review)?|monitoring|rollback(?: plan)?|
failure modes|observability|betrieb
""",
    "other": r"""
(?:\w+ ){0,2}(?:architecture|stack|schemas?|data models?|structure|diagrams?|wireframes?|mockups?)|
competit\w+(?: \w+)?|market(?: \w+)?|implementation(?: details| notes)?|
stakeholders?|team|resources|budget|next steps|tasks|action items|conclusion|examples?|links|
related(?: \w+)?|research(?: \w+)?|benefits|pros|cons|mitigations?(?: strategies| plan)?|files(?: .*)?|
技術スタック|技术栈|기술 스택
""",
}
# A heading with one of these words may be about the topic. The first that matches wins.
HINTS = {
    "out_of_scope": r"""
out of scope|non ?goals?|not (?:in|included|doing|building|planned|supported|for|part)|wont|will not|excluded|
exclusions|future|deferred|(?:post|beyond|after) (?:mvp|launch|v1)|(?:does|is|are) not|backlog|parking lot|
futur[oa]s?|.*(?:不做|不包含|范围外|未来|今後|将来|제외|향후).*
""",
    "criteria": r"""
acceptance|definition of (?:done|ready)|(?:release|exit|launch|done|ship|completion|validation) criteria|
(?:done|complete|ready|accepted) (?:when|if|means)|^test(?:ing|s)?(?: plan| cases| scenarios)?$|
.*(?:验收|受け入れ|完了条件).*
""",
    "edge_cases": "edge cases?",
    "metrics": r"""
metrics|kpis?|success|successful|key results|indicators|north star|measur(?:e|ing|ement)|métricas|метрики|
.*(?:指[標标]|지표).*
""",
    "risks": "risks?|concerns|challenges|pitfalls|riesgos|riscos|risques|risiken|риски|"
    ".*(?:リスク|风险|리스크|위험).*",
    "questions": r"""
questions|unresolved|open (?:question|decisions|issues|items)|tbd|to (?:be )?decided?|decisions needed|
preguntas|perguntas|questões|fragen|вопросы|.*(?:待定|待确认|未決|미결|질문).*
""",
    "assumptions": "assumptions?",
    "constraints": "constraints?|limitations|ограничения|restricciones|restrições|.*(?:制約|约束|제약).*",
    "personas": r"""
personas?|audiences?|(?:target|primary|secondary) (?:users?|customers?)|user (?:profiles?|roles)|who|
аудитория|.*(?:目标用户|用户画像|用户角色|ペルソナ|페르소나).*
""",
    "requirements": r"""
requirements?|stor(?:y|ies)|features?|capabilities|functionalit(?:y|ies)|functional|functions|
epics?|use cases?|
what (?:it|\w+) (?:does|can do)|behaviou?rs?|specifications?|
screens|modules|funcionalidades|requisitos|historias|histórias|fonctionnalités|
funktionen|функции|требования|.*(?:功能|機能|需求|要件|기능|用户故事|스토리).*
""",
    "scope": "scope|mvp|included|alcance|escopo",
    "goals": "goals?|objectives?|principles|.*(?:目[標标]|목표).*",
    "decisions": "decisions",
    "alternatives": "alternatives",
    "milestones": "milestones?|timeline|roadmap",
    "journey": "journeys?|flows?",
    "other": """
architecture|stack|platforms?$|technolog(?:y|ies)|libraries|competitors?|competitive|market|
marketing|colou?rs?|palette|
typography|spacing|design (?:system|tokens)|checklist|references|glossary|history|team|inspiration|
trade ?offs?|positioning|prior art|personnel|appendix
""",
}
