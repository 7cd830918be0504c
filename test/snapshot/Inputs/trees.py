"""trees.py SEED plain|restyled|regrouped: prints 40 random sums of products.

The restyled ones compute the same bits in another order of loads and operands. In the regrouped
ones a single sum is rotated.
"""

import random
import sys

seed, variant = int(sys.argv[1]), sys.argv[2]
shapes, styles = random.Random(seed), random.Random(-seed)
LEAVES = ["x", "y", "(float)n", "g", "v[i]", "v[i + 1]", "v[n]", "w[0]", "w[3]", "w[i]"]


def tree(leaves):
    if len(leaves) == 1:
        return leaves[0]
    cut = shapes.randrange(1, len(leaves))
    return (shapes.choice("++*"), tree(leaves[:cut]), tree(leaves[cut:]))


def spell(node):
    if isinstance(node, str):
        return f"leaf{LEAVES.index(node)}" if variant == "restyled" else node
    sides = [spell(node[1]), spell(node[2])]
    if variant == "restyled":
        styles.shuffle(sides)
    return f"({sides[0]} {node[0]} {sides[1]})"


print("#pragma STDC FP_CONTRACT OFF\nfloat g;")
for number in range(40):
    leaves = shapes.sample(LEAVES, len(LEAVES))
    a, b, c = tree(leaves[:1]), tree(leaves[1:3]), tree(leaves[3 : shapes.randint(4, 8)])
    total = ("+", a, ("+", b, c)) if variant == "regrouped" else ("+", ("+", a, b), c)
    print(f"float f{number}(const float *v, const float *w, long i, long n, float x, float y) {{")
    if variant == "restyled":
        for leaf in styles.sample(LEAVES, len(LEAVES)):
            print(f"  float leaf{LEAVES.index(leaf)} = {leaf};")
    print(f"  return {spell(total)};\n}}")
