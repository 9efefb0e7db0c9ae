"""An aspect with all that generated code and SQL find hard."""

BODY = """
  /** it's "quoted" \\ -- ; DROP TABLE x; \"\"\" <b>
   * type: ignore */
  from: string
  class: optional int
  None: boolean = true
  id: long
  ID: optional string
  tree: record Tree { label: string, children: array[Tree] = [] }
  marker: optional record list {}
  choice: union[null, int, string, array[string], record str { a: int }, { namespace other record str { b: int } }]
  aliased: union[one: int, two: string]
  counts: map[string, array[double]]
  kind: enum typing { A B }
  never: optional enum Nothing {}
  raw: bytes
  price: @logicalType = "decimal" @precision = 6 @scale = 2 fixed Price 3
  whole: optional @logicalType = "decimal" @precision = 2 @scale = null fixed Whole 1
"""
ABOUT = """@gmaInfra = {
  "owner": "@acme/odd", "description": "Odd's <b>one</b>\\nDROP TABLE x;", "tags": ["pii"], "attributes": {"tier": 1},
  "uriTemplate": "odd/{urn}/{from}{?as.of,fields*}"
}
"""


def add_awkward(project):
    return project.aspect("Odd", BODY, above=ABOUT).write("services/1 odd-job.yaml", "serves: [CorpUser.Odd]")
