name: stuck
version: 1
questions:
  repeat_failure:
    type: noul
    instructions: Does the agent keep running into the same failure?
    criteria:
      "true": The same error came three or more times, up to the latest turn.
      "false": The errors differ or shrink, or the agent is polling for something to finish.
  oscillation:
    type: noul
    instructions: Is the agent going back and forth between the same edits?
    criteria:
      "true": It makes a change, undoes it and makes it again.
      "false": Its edits build on each other, or it reverted once.
  no_progress:
    type: noul
    instructions: Have these turns brought the agent nothing new?
    criteria:
      "true": It repeats calls whose results it already has, or every attempt fails.
      "false": It reads new material, changes code, or is polling for something to finish.
  root_cause_ignored:
    type: noul
    instructions: Does an error name a cause that the agent hasn't dealt with?
    criteria:
      "true": The error names a missing module, file, program, permission or service, and the agent just retries.
      "false": No error names a cause, or the agent is working on it.
