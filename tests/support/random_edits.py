"""Seeded edits to a project, careless ones included."""

import json
import random

from support.projects import Project

NAMES = ("A", "B", "C")


class Editor:
    def __init__(self, project: Project, seed):
        self.project, self.dice = project, random.Random(seed)
        self.aspects = {name: {} for name in NAMES[:2]}
        self.services = {"s0": {"principal": "p0", "consumes": ["CorpUser.*"]}}
        self.retired, self.pattern = set(), "{event}_{entity}_{aspect}"
        project.remove("services").remove("models/com/linkedin/chart").remove("models/com/linkedin/dataset")
        project.remove("models/com/linkedin/identity")

    def edit(self):
        dice = self.dice
        name, service = dice.choice(NAMES), dice.choice(sorted(self.services))
        self.before = json.loads(json.dumps([self.aspects, self.services, sorted(self.retired), self.pattern]))
        match dice.randrange(10):
            case 0 | 1 | 2:
                self.aspects.pop(name) if name in self.aspects and len(self.aspects) > 1 else self.aspects.setdefault(
                    name, {}
                )
            case 3 | 4:
                self.retired ^= {name}
            case 5:
                self.aspects.get(name, {}).update(
                    dice.choice([{"partitions": dice.randint(1, 3)}, {"enabled": dice.random() < 0.5}])
                )
            case 6:
                self.pattern = dice.choice(["{event}_{entity}_{aspect}", "{event}-{aspect}"])
            case 7:
                self.services[f"s{dice.randrange(99)}"] = self.services.pop(service)
            case 8:
                self.services[f"s{dice.randrange(99)}"] = {"principal": f"p{dice.randrange(2)}", "serves": ["*"]}
            case 9:
                self.services[service]["consumes"] = dice.sample(["CorpUser.*", "*", "*.?"], dice.randrange(3))

    def undo(self):
        self.aspects, self.services, retired, self.pattern = self.before
        self.retired = set(retired)

    def write(self, prefix=""):
        project = self.project
        for folder in ("models/acme", "services"):
            if (project.path / folder).exists():
                project.remove(folder)
        for name in self.aspects:
            project.aspect(name)
        for name, settings in self.services.items():
            own = {"principal": f"User:{prefix}{settings['principal']}", "group": "g"}
            project.write(f"services/{name}.yaml", json.dumps(settings | own))
        config = {
            "models": "models",
            "topicPattern": self.pattern,
            "retired": [f"CorpUser.{n}" for n in sorted(self.retired)],
        }
        project.write(
            "gma.yaml", json.dumps(config | {"aspects": {f"CorpUser.{n}": s for n, s in self.aspects.items()}})
        )
