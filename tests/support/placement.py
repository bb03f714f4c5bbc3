"""Asking the command where keys go, to compare with a peer."""


def random_keys(rng, count, letters="abcXYZ0189:_-{}é漢"):
    return ["".join(rng.choices(letters, k=1 + i % 60)) for i in range(count)]


def orders(rondo, servers, keys, *options):
    lines = rondo("lookup", "--servers", servers, *options, stdin="\n".join(keys) + "\n")
    return [line.split("\t")[1:] for line in lines.splitlines()]


def owners(*args):
    return [order[0] for order in orders(*args)]
