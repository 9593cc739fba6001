"""Seeded mistakes in manifests: slips of spelling, indentation, type and value."""

import collections
import copy

STRINGS = ["", "x", "other", "Not_Valid", "UPPER", "two words", "-dash", "a.b", "a/b", "a" * 64, "a" * 300, "/abs",
           "../up", "8080", "0", "true", "50%", "150%", "10GB", "1.5Gi", "-1Gi", "100m", "5 minutes", "1h", "None",
           "10.0.0.1", "10.0.0.0/33", "* * * *", "61 * * * *", "https://example.org", "*"]
NUMBERS = [-1, 0, 1, 2, 101, 512, 70000, 2**31, 1.5]
OTHER_TYPES = ["text", 7, True, ["text"], {"key": "value"}]


def slots(node, path=()):
    """Each (path, container, key) below `node`. List positions are left out of paths."""
    entries = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, value in entries:
        inner = path + (key,) if isinstance(node, dict) else path
        yield inner, node, key
        yield from slots(value, inner)


class Mutator:
    """Learns from `manifests` which fields and values occur where, to make plausible edits too."""

    def __init__(self, random, manifests):
        self.random = random
        self.fields = collections.defaultdict(lambda: collections.defaultdict(list))
        for manifest in manifests:
            for path, container, key in slots(manifest):
                if isinstance(container, dict) and len(path) > 1:
                    values = self.fields[path[-2]][key]
                    if container[key] not in values and len(values) < 20:
                        values.append(container[key])

    def remove(self, path, container, key):
        del container[key]

    def blank(self, path, container, key):
        container[key] = self.random.choice([None, type(container[key])()])

    def misspell(self, path, container, key):
        if isinstance(container, dict) and key:
            at = self.random.randrange(len(key))
            container[key[:at] + self.random.choice(["", key[at] * 2, key[at].upper()]) + key[at + 1:]] = container.pop(key)

    def outdent(self, path, container, key):
        if isinstance(container, dict) and isinstance(container[key], dict) and container[key]:
            inner = self.random.choice(sorted(container[key]))
            container[inner] = container[key].pop(inner)

    def retype(self, path, container, key):
        container[key] = copy.deepcopy(self.random.choice(OTHER_TYPES))

    def revalue(self, path, container, key):
        value = container[key]
        if isinstance(value, bool):
            container[key] = not value
        elif isinstance(value, str):
            container[key] = self.random.choice(STRINGS + [value.lower(), value.upper(), value + "x"] * 3)
        elif isinstance(value, (int, float)):
            container[key] = self.random.choice(NUMBERS)

    def repeat(self, path, container, key):
        if isinstance(container, list):
            container.append(copy.deepcopy(container[key]))

    def graft(self, path, container, key):
        known = self.fields[path[-1]]
        if isinstance(container[key], dict) and known:
            name = self.random.choice(sorted(known))
            container[key][name] = copy.deepcopy(self.random.choice(known[name]))

    OPERATORS = [remove, blank, misspell, outdent, retype, revalue, revalue, revalue, repeat, graft, graft]

    def mutate(self, manifest):
        """The operator's name, where it struck, and a copy with one edit. The kind stays."""
        while True:
            mutant = copy.deepcopy(manifest)
            operator = self.random.choice(self.OPERATORS)
            path, container, key = self.random.choice(
                [slot for slot in slots(mutant) if slot[0][0] not in ("apiVersion", "kind", "status")])
            operator(self, path, container, key)
            if mutant != manifest and is_addressable(mutant):
                return operator.__name__, ".".join(path), mutant


def is_addressable(manifest):
    """Whether it gets as far as the API server: kustomize refuses or rewrites the others."""
    metadata = manifest.get("metadata") if isinstance(manifest, dict) else None
    return (isinstance(metadata, dict) and isinstance(metadata.get("namespace", ""), str)
            and all(isinstance(text, str) and text
                    for text in (manifest.get("apiVersion"), manifest.get("kind"), metadata.get("name"))))
