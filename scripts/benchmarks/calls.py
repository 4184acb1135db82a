"""Times of whole calls, through the loader, the layer and the driver."""

import subprocess

from benchmarks.corpus import GUESTS, Corpus


def calls(corpus: Corpus) -> None:
    """Times of translating, validating and creating a module, with each cache, and on two threads."""
    paths = [
        shader.path
        for guest in corpus.guests
        for shader in corpus.shaders(guest)
        if f"scenes/game/{shader.name}" in corpus.groups(guest).get(GUESTS[guest], ())
    ]
    options = ["--benchmark_min_time=0.01", "--benchmark_repetitions=5", "--benchmark_enable_random_interleaving=true"]
    printed = subprocess.check_output([corpus.program("bench"), *options, *paths], text=True)
    print(printed if corpus.verbose else printed[printed.index("| µs") :], flush=True)
