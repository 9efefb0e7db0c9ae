"""Random edits on the real engine. tests/test_admission.py runs many more against a cluster in memory."""

from support.random_edits import Editor

SEED = 2


def test_no_unretired_topic_is_deleted_and_no_kept_grant_changes_its_identity(stack):
    editor, outcomes, retired = Editor(stack.project, SEED), set(), set()
    editor.write(stack.prefix)
    stack.up().ok()

    def grants():
        return {each["id"]: (each["urn"], each["created"]) for each in stack.state() if each["type"].endswith(":Acl")}

    topics, granted = stack.topics(), grants()
    for _ in range(6):
        editor.edit()
        editor.write(stack.prefix)
        refused = bool(stack.up("--continue-on-error", "--ignore-protect").code)
        before, earlier, topics, granted = topics, granted, stack.topics(), grants()
        lost = {name for name in before if name not in topics or topics[name][0] != before[name][0]}
        assert {name[-1] for name in lost} <= retired
        assert all(granted[id_] == earlier[id_] for id_ in granted.keys() & earlier.keys())
        assert {acl.id for acl in stack.acls()} == granted.keys()
        outcomes.add("refused" if refused else "deleted" if lost else "deployed")
        if refused:
            assert (topics, granted) == (before, earlier)
            editor.undo()
        retired = set(editor.retired)
    assert outcomes == {"refused", "deleted", "deployed"}
