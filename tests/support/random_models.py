"""Seeded random PDL that combines includes, typerefs, unions, aliases, defaults and recursion."""

import json
import random

_VALUES = {"int": 3, "long": 2**40, "float": 0.1, "double": 1, "boolean": True, "string": "s", "bytes": "b"}


class RandomModel:
    """`files` holds a record R and what it uses. Most are valid; the rest break a rule by chance."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.namespace = f"m{seed}"
        self.files = {}
        self.named = []  # (full name, member key, a value or None)
        self.records = []
        self.count = 0
        for _ in range(self.random.randrange(5)):
            self._file(self._name("T"), self.namespace + self.random.choice(["", ".sub"]))
        self._file("R", self.namespace)

    def _chance(self, share):
        return self.random.random() < share

    def _name(self, prefix):
        self.count += 1
        return f"{prefix}{self.count}"

    def _file(self, name, namespace):
        self.here = namespace
        text, key, value = self._declaration(name, 0, "record" if name == "R" else None)
        package = "package p.q\n" if self._chance(0.1) else ""
        self.files[f"{namespace.replace('.', '/')}/{name}.pdl"] = f"namespace {namespace}\n{package}{text}\n"
        self.named.append((f"{namespace}.{name}", key, value))
        if key == f"{namespace}.{name}" and " record " in f" {text}".partition(name)[0]:
            self.records.append(key)

    def _properties(self):
        options = ["@a = 1", "@a.x = 2", '@b = {"k": [1], "j": 2}', "@b.j = 3", "@deprecated", '@java.class = "J"']
        return self.random.choice(options) + " " if self._chance(0.25) else ""

    def _doc(self):
        return "/**\n * words\n */ " if self._chance(0.2) else ""

    def _declaration(self, name, depth, kind=None):
        kind = kind or self.random.choice(["record", "record", "enum", "fixed", "typeref", "typeref"])
        aliases = f'@aliases = ["Old{name}"] ' if self._chance(0.1) else ""
        head, key = f"{self._doc()}{self._properties()}{aliases}{kind} {name}", f"{self.here}.{name}"
        if kind == "enum":
            return f"{head} {{ {self._doc()}{self._properties()}A B }}", key, "B"
        if kind == "fixed":
            return f"{head} 2", key, "ab"
        if kind == "typeref":
            text, key, value = self._type(depth + 1)
            return f"{head} = {text}", key, value
        fields, value = [], {}
        for _ in range(self.random.randrange(4)):
            field, optional = self._name("f"), self._chance(0.4)
            text, _, inner = self._type(depth + 1)
            default = f" = {json.dumps(inner)}" if inner is not None and self._chance(0.4) else ""
            fields.append(f"{self._doc()}{self._properties()}{field}: {'optional ' * optional}{text}{default}")
            if not optional or default or self._chance(0.1):
                value[field] = inner
        if self._chance(0.15):
            fields.append(f"{self._name('f')}: " + self.random.choice([f"optional {name}", f"array[{name}] = []"]))
            value[fields[-1].partition(":")[0]] = None
        body = "{\n" + "\n".join(fields) + "\n}"
        if self.records and not depth and self._chance(0.4):
            base = self.random.choice(self.records)
            return self.random.choice([f"{head} includes {base} {body}", f"{head} {body} includes {base}"]), key, None
        return f"{head} {body}", key, None if None in value.values() else value

    def _type(self, depth):
        roll = self.random.random()
        if depth > 3 or roll < 0.25:
            name = self.random.choice(list(_VALUES))
            return name, name, _VALUES[name]
        if roll < 0.5 and self.named:
            return self.random.choice(self.named)
        if roll < 0.65:
            return self._declaration(self._name("I"), depth)
        if roll < 0.8:
            text, _, value = self._type(depth + 1)
            if self._chance(0.5):
                return f"{self._properties()}array[{text}]", "array", [] if value is None else [value]
            return f"map[string, {text}]", "map", {} if value is None else {"k": value}
        members = [self._type(depth + 1) for _ in range(self.random.randint(1, 2))]
        if self._chance(0.5):
            members = [(f"{self._doc()}{self._properties()}m{n}: {m[0]}", f"m{n}", m[2]) for n, m in enumerate(members)]
        _, key, value = members[0] if self._chance(0.8) else members[-1]
        texts = [text for text, _, _ in members] + ["null"] * self._chance(0.3)
        return f"union[{', '.join(texts)}]", "union", None if value is None else {key: value}
