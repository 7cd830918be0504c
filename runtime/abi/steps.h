/* What the plugin leaves in the folder of -bmoa-steps, for the driver's search for a pass. */
#pragma once

/* Without -bmoa-stop-after. A JSON object on each line: "id", "stage", and for a step that ran one
 * pass on the function, "pass", "argument", "symbol", "rewrites" and "resizes". */
#define BMOA_STEPS_LIST "steps.jsonl"
/* The code before and after the step that it stops after. A line that handles the function's
 * floating-point values has BMOA_STEPS_MARK and its place at the end. */
#define BMOA_STEPS_BEFORE "before.txt"
#define BMOA_STEPS_AFTER "after.txt"
#define BMOA_STEPS_MARK "  ; "
/* What instruction selection first made of the function after the stop. */
#define BMOA_STEPS_SELECTED "selected.txt"
/* The module before that step, or else as the pipeline leaves it. */
#define BMOA_STEPS_MODULE "module.bc"
/* It exists if the back end fuses whatever the IR says. */
#define BMOA_STEPS_FUSES "fuses"

/* The stages. The first is also the id of its only step. */
#define BMOA_STEPS_FRONT_END "front end"
#define BMOA_STEPS_PIPELINE "pipeline"
#define BMOA_STEPS_BACK_END "back end"
/* The id of the pipeline's last step, and the name of the pass that turns IR into machine code. */
#define BMOA_STEPS_END "end of the pipeline"
#define BMOA_STEPS_SELECTION "instruction selection"
