PM_REVIEW = "pm-review"
ENGINEERING_REVIEW = "engineering-review"
READINESS = "readiness"
PLAN = "plan"
DONE = "done"

IN_ORDER = (PM_REVIEW, ENGINEERING_REVIEW, READINESS, PLAN, DONE)
