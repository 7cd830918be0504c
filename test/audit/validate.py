"""validate.py DIR...: holds the records of result folders to the published schema."""

import json
import sys
from pathlib import Path

import jsonschema

schema = json.loads((Path(__file__).parents[2] / "docs" / "records.schema.json").read_text())
jsonschema.Draft202012Validator.check_schema(schema)
validator = jsonschema.Draft202012Validator(schema)
for folder in sys.argv[1:]:
    lines = (Path(folder) / "records.jsonl").read_text().splitlines()
    assert lines, folder
    for line in lines:
        validator.validate(json.loads(line))
