judgment_prompt: >-
  Apply each category of the rubric, in order, to these decisions and their quotations. Report only gaps that would
  change what gets built, and cite the decision's id and the words that leave the gap. Check the repository before
  you call something missing, and invent no requirement. Under a category with nothing to report, say so. Then offer
  to record the gaps that the user agrees with as open_questions, with bicameral_ingest.
categories:
  - key: missing_acceptance_criteria
    title: Missing acceptance criteria
    prompt: Could someone write a test that passes only when the decision is met? If not, which outcome or number is missing?
    output_shape: A list of decision id, what can't be tested, and the question that would settle it
  - key: underdefined_edge_cases
    title: Underdefined edge cases
    prompt: What happens at the limits, on failure, on a repeat, with nothing, and when two things happen at once?
    output_shape: A table of decision id, the case that is specified, and the case that is not
  - key: infrastructure_gap
    title: Infrastructure gaps
    prompt: Which store, queue, schedule or service does the decision assume, and does the repository have it?
    output_shape: A checklist of each assumed piece, with the file that provides it or "not found"
  - key: underspecified_integration
    title: Underspecified integrations
    prompt: For each outside system, are the provider, the contract, the credentials and the behaviour in an outage decided?
    output_shape: A list of each outside system, what is decided about it, and what is not
  - key: missing_data_requirements
    title: Missing data requirements
    prompt: What must be stored, for how long and visible to whom, and what happens to the data that exists already?
    output_shape: A checklist of decision id, the data that it implies, and what is undecided
