# One line for each result of a log whose rules and bases all resolve.
select(.version == "2.1.0") | .runs[0] as $run | $run.results[]
| select($run.tool.driver.rules[.ruleIndex].id == .ruleId)
| .locations[0].physicalLocation as $place
| select($run.originalUriBaseIds[$place.artifactLocation.uriBaseId].uri | test("^file:///.*/$"))
| "\(.ruleId) \(.level) \($place.artifactLocation.uri):\($place.region.startLine) "
  + "\(.partialFingerprints["bmoaFinding/v1"]) \(.message.text)"
