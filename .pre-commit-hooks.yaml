# `language: python` would install the whole product, with torch. See docs/check.md#pre-commit.
- id: linkwise-check
  name: Check links
  description: Finds broken links, with their repairs. Needs the light install on the PATH.
  entry: linkwise check --max-missing 0
  language: system
  pass_filenames: false
  always_run: true # a commit that only deletes a page breaks links too
