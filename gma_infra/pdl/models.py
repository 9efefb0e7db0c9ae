"""A set of PDL files with their names resolved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from gma_infra.findings import Finding, nearest
from gma_infra.pdl.graph import components
from gma_infra.pdl.rules import Rules
from gma_infra.pdl.schema import PRIMITIVES, Module, Named, Reference

_MOST_SUGGESTIONS = 100  # each one compares a name with every type


def expected_path(full_name: str) -> str:
    return full_name.replace(".", "/") + ".pdl"


def _path_key(relative: str) -> tuple[str, str]:
    """Folders must match a namespace exactly; a file's name may differ from its type's in case."""
    folder, _, name = relative.rpartition("/")
    return folder, name.lower()


def is_in_place(module: Module) -> bool:
    """Whether other files can find this one by the name that it declares."""
    top = module.top
    return isinstance(top, Named) and _path_key(expected_path(top.full_name)) == _path_key(module.source.relative)


class Models:
    """Files that resolve names among each other, the earlier winning, and then in `outer`.

    A file is sound if neither it nor anything that it depends on has a problem. Only sound files' types may be used.
    """

    def __init__(self, modules: Sequence[Module], outer: Models | None = None) -> None:
        self.modules = modules
        self._outer = outer
        self._rules: Rules = outer._rules if outer else Rules()
        self._by_path: dict[tuple[str, str], list[Module]] = {}
        self._by_name: dict[str, list[tuple[Named, Module]]] = {}
        self._uses: dict[Module, list[Module]] = {}
        self._problems: dict[Module, list[Finding]] = {}
        self._unsound: set[Module] = set()
        self._suggestions = 0
        for module in modules:
            self._index(module)
        self._link()
        self._judge()

    def is_sound(self, module: Module) -> bool:
        return module not in self._unsound and (not self._outer or self._outer.is_sound(module))

    def problems(self, modules: Iterable[Module]) -> list[Finding]:
        """What is wrong with these files and with all that they depend on."""
        return [finding for module in self.closure(modules) for finding in self._layer(module)._problems[module]]

    def closure(self, modules: Iterable[Module]) -> list[Module]:
        found = list(modules)
        seen = set(found)
        for module in found:
            fresh = [used for used in self._layer(module)._uses[module] if used not in seen]
            seen.update(fresh)
            found += dict.fromkeys(fresh)
        return found

    def find(self, full_name: str) -> tuple[Named, Module] | None:
        """The declaration of a name in the file where Pegasus would look for it."""
        key = _path_key(expected_path(full_name))
        for named, module in self._by_name.get(full_name, ()):
            if _path_key(module.source.relative) == key:
                return named, module
        return self._outer.find(full_name) if self._outer else None

    def unparsed(self, full_name: str) -> list[Module]:
        """Files that might have declared this name, had they parsed."""
        return [module for module in self._filed_under(full_name) if module.top is None]

    def has_packages(self) -> bool:
        ours = any(named.package for module in self.modules for named in module.declarations)
        return ours or bool(self._outer and self._outer.has_packages())

    def names(self) -> list[str]:
        return [*self._by_name, *(self._outer.names() if self._outer else ())]

    def _layer(self, module: Module) -> Models:
        return self if module in self._uses or not self._outer else self._outer._layer(module)

    def _declaring(self, full_name: str) -> list[tuple[Named, Module]]:
        return self._by_name.get(full_name, []) + (self._outer._declaring(full_name) if self._outer else [])

    def _filed_under(self, full_name: str) -> list[Module]:
        here = self._by_path.get(_path_key(expected_path(full_name)), [])
        return here + (self._outer._filed_under(full_name) if self._outer else [])

    def _index(self, module: Module) -> None:
        self._uses[module] = []
        self._problems[module] = list(module.findings)
        self._by_path.setdefault(_path_key(module.source.relative), []).append(module)
        for named in module.declarations:
            for name in (named.full_name, *named.aliases):
                self._by_name.setdefault(name, []).append((named, module))

    def _link(self) -> None:
        pending = [(module, left) for module in self.modules if (left := list(self._link_by_path(module)))]
        for module, references in pending:
            for reference, position in references:
                if not self._link_inline(module, reference, position):
                    self._problems[module].append(self._unresolved(module, reference))

    def _link_by_path(self, module: Module) -> Iterator[tuple[Reference, int]]:
        """Bind names in reading order. Yields the rest, each with the number of files used above it."""
        local: dict[str, Named] = {}
        for named in module.declarations:
            for name in (named.full_name, *named.aliases):
                if local.setdefault(name, named) is not named:
                    message = f"{name} is already declared, at {local[name].place}"
                    self._problems[module].append(named.error("pdl-duplicate", message, "Rename one."))
        uses = self._uses[module]
        for reference in module.references:
            for name in reference.candidates:
                if name in local and local[name].token < reference.token:
                    reference.target = local[name]
                    break
                if (found := self.find(name)) and found[1] is not module:
                    reference.target = found[0]
                    uses.append(found[1])
                    break
                if unparsed := self.unparsed(name):
                    uses += unparsed  # its own syntax error is the one to report
                    break
            else:
                yield reference, len(uses)

    def _link_inline(self, module: Module, reference: Reference, position: int) -> bool:
        """Pegasus sees another file's inline type or alias only once an earlier name has loaded that file."""
        options = [found for name in reference.candidates for found in self._declaring(name)]
        loaded = set(self.closure(self._uses[module][:position])) - {module} if options else set()
        reference.target = next((named for named, owner in options if owner in loaded), None)
        return reference.target is not None

    def _unresolved(self, module: Module, reference: Reference) -> Finding:
        name = reference.candidates[0]
        message, remedy = f"there is no type {name}", f"Add {expected_path(name)} to a folder of models or references."
        token = module.imports.get(name, reference.token) if name != reference.name else reference.token
        if declaring := self._declaring(name):
            named, owner = declaring[0]
            if owner is module:
                message, remedy = f"{name} is used above its declaration", "Declare it at its first use."
            elif named is owner.top and named.full_name == name:
                message = f"{name} is declared in {owner.source.path}, which is the wrong folder or file name"
                remedy = f"Move that file to {expected_path(name)} below its model folder."
            else:
                message = f"{name} is declared inside another type, at {named.place}"
                remedy = f"Move it to a file of its own, {expected_path(name)}."
        elif filed := [other.top for other in self._filed_under(name) if isinstance(other.top, Named)]:
            message = f"there is no type {name}: {filed[0].source.path} declares {filed[0].full_name}"
            remedy = "Make that file's namespace and name agree with its path."
        elif meant := self._meant(reference):
            remedy = f"Did you mean {meant}?"
            if "." not in reference.name and name not in module.imports and meant.endswith("." + reference.name):
                remedy = f"Add `import {meant}`."
        return reference.source.error("pdl-unknown-type", token, message, remedy)

    def _meant(self, reference: Reference) -> str | None:
        self._suggestions += 1
        if self._suggestions > _MOST_SUGGESTIONS:
            return None
        name = reference.candidates[0]
        by_short: dict[str, list[str]] = {primitive: [primitive] for primitive in PRIMITIVES}
        for full_name in self.names():
            by_short.setdefault(full_name.rpartition(".")[2], []).append(full_name)
        short = nearest(name.rpartition(".")[2], by_short)
        return nearest(name, by_short[short], cutoff=0) if short else None

    def _judge(self) -> None:
        def ours(module: Module) -> list[Module]:
            return [used for used in self._uses[module] if used in self._uses]

        for group in components(self.modules, ours):
            if all(not self._problems[m] and all(map(self.is_sound, self._uses[m])) for m in group):
                self._problems[group[0]] = self._rules.check(group, [used for m in group for used in self._uses[m]])
                if not self._problems[group[0]]:
                    continue
            self._unsound.update(group)
