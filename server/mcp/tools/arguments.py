"""Arguments that several tools take."""

from typing import Annotated

from pydantic import Field

DecisionId = Annotated[str, Field(description="A decision's id, such as d-7k3f9q2m, or a unique prefix of it")]
FilePath = Annotated[str, Field(min_length=1, description="From the repository's root, or absolute")]
Topic = Annotated[str, Field(description='One line in the product\'s words, such as "raise the failed login limit"')]
Participants = Annotated[tuple[str, ...], Field(description="Who is involved. What they said is listed first")]
MostDecisions = Annotated[int, Field(ge=1, description="At most this many decisions")]
