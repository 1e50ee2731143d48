"""The names of the gates, and the lifecycle that passing each one gives."""

from discovery.models import Intent

VISION = "G0"
STRATEGY = "G1"
SCOPE = "G1.5"
BRIEF = "G2"
HAND_OFF = "G3"

SHORT = {VISION: "Vision", STRATEGY: "Strategy", SCOPE: "Scope", BRIEF: "Brief", HAND_OFF: "Hand-off"}

# The stage of work that ends at each gate.
STAGES = {VISION: "Intake", STRATEGY: "Strategy", SCOPE: "Shape", BRIEF: "Converge", HAND_OFF: "Hand off"}

LIFECYCLE_AFTER = {
    VISION: Intent.Lifecycle.DIVERGING,
    SCOPE: Intent.Lifecycle.CONVERGING,
    BRIEF: Intent.Lifecycle.RATIFIED,
}
