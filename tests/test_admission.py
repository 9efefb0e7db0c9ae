"""The decision to deploy, against a cluster in memory that does whatever an admitted run declares."""

import collections

from support.projects import Project
from support.random_edits import Editor

from gma_infra.findings import errors
from gma_infra.plan.manifest import Manifest
from gma_infra.plan.observed import LiveCluster, LiveRegistry, LiveSubject, Observed, SchemaVersion
from gma_infra.review.admission import Admission
from gma_infra.review.live import LiveReview
from gma_infra.review.proposal import propose
from gma_infra.workspace.load import load
from gma_infra.workspace.tree import Folder


class World:
    def __init__(self):
        self.manifest, self.topics, self.subjects, self.acls, self.retired = Manifest(), {}, {}, set(), set()
        self.descends = True

    def admit(self, project):
        self.plan = plan = load(Folder(project.path)).plan
        cluster = LiveCluster("id", frozenset(self.topics), dict(self.topics), frozenset(self.acls))
        observed = Observed(cluster, LiveRegistry(dict(self.subjects), "NONE", True))
        proposal = propose(plan, observed, LiveReview(plan, observed), "commit")
        return Admission(self.manifest, proposal, lambda _: self.descends, self.subjects.__contains__)

    def deploy(self, admission, steps=4):
        """The program's steps, in its order. Fewer than four is a run that was killed."""
        kept = [aspect for aspect in self.plan.all_aspects if aspect.key in {claim.key for claim in admission.kept}]
        topics = {topic.name: topic for aspect in kept for topic in aspect.topics}
        self.manifest = Manifest.model_validate(admission.manifest.stored())
        self.retired = self.retired - topics.keys() | {
            t.name for aspect in kept if aspect.retired for t in aspect.topics
        }
        if steps > 1:
            self.subjects |= {t.subject: LiveSubject((SchemaVersion(1, t.event.text),), True) for t in topics.values()}
        if steps > 2:
            assert all(
                t.settings.partitions >= self.topics.get(name, t.settings).partitions for name, t in topics.items()
            )
            self.topics |= {name: topic.settings for name, topic in topics.items()}
            self.acls |= set(self.plan.acls)
        deleted = self.topics.keys() - topics.keys() if steps > 3 else set()
        assert deleted <= self.retired
        for name in deleted:
            del self.topics[name], self.subjects[f"{name}-value"]
        self.acls &= set(self.plan.acls) if steps > 3 else self.acls
        return deleted


def rules(admission):
    return [finding.rule for finding in errors(admission.findings)]


def test_no_sequence_of_edits_and_kills_deletes_an_unretired_topic(tmp_path):
    seen = collections.Counter()
    for seed in range(6):
        editor, world = Editor(Project.example(tmp_path / str(seed)), seed), World()
        for _ in range(60):
            editor.edit()
            editor.write()
            admission = world.admit(editor.project)
            seen.update(rules(admission))
            if rules(admission):
                editor.undo()
                continue
            steps = editor.dice.choice([1, 2, 3, 4, 4, 4, 4])
            seen["deleted"] += len(world.deploy(admission, steps))
            again = world.admit(editor.project)
            assert rules(again) == []  # killed or not, the same checkout is admitted again
            assert again.manifest.declares_the_same(world.manifest)
    assert set(+seen) == {"deleted", "unretired-removal", "topic-renamed", "fewer-partitions"}


def test_an_old_branch_does_not_delete_a_retired_aspect(project):
    world, config = World(), project.read("gma.yaml")
    world.deploy(world.admit(project.aspect("Extra")))
    world.deploy(world.admit(project.append("gma.yaml", "retired: CorpUser.Extra")))
    world.descends = False
    assert rules(world.admit(project.remove("models/acme"))) == []
    assert rules(world.admit(project.write("gma.yaml", config))) == ["unretired-removal"]


def test_a_run_that_created_nothing_can_be_taken_back(project):
    world = World()
    world.deploy(world.admit(project))
    world.deploy(world.admit(project.aspect("Extra")), steps=1)
    assert rules(world.admit(project.remove("models/acme"))) == []
    world.deploy(world.admit(project.aspect("Extra")), steps=2)
    assert rules(world.admit(project.remove("models/acme"))) == ["unretired-removal"]


def test_a_retired_aspect_is_never_created(project):
    world = World()
    world.deploy(world.admit(project.aspect("Extra").append("gma.yaml", "retired: CorpUser.Extra")))
    assert len(world.topics) == 9
