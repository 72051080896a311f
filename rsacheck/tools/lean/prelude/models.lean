/-! # The models -/

set_option autoImplicit false
set_option maxRecDepth 1000000
set_option maxHeartbeats 0
set_option synthInstance.maxSize 100000
set_option linter.unusedVariables false
noncomputable section
open OnText OnValues
