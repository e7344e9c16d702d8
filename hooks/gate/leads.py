"""Whether an agent's commit has a strong lead to tell. If so, the full run words it."""

from living_memory.git.checkout import Checkout
from living_memory.git.run import Git
from living_memory.review.diff import read_diff
from living_memory.review.ranking import cached_index, index_cache, most_touched, rank
from living_memory.review.told import Told


def reason_in_leads(checkout: Checkout, index_key: str, now: float) -> str:
    index = cached_index(index_cache(checkout), index_key)
    if not index:
        return "no index of passages"
    git = Git(checkout)
    if not index.passages or not git.head or git.merging:
        return ""
    changes = git.diff("diff-index", "--cached", "--no-renames", "--ita-invisible-in-index", git.head)
    told, diff = Told(checkout, now), read_diff(git, changes, set(index.files))
    for passage, _, is_strong in rank(index, diff)[: most_touched(diff)]:
        if is_strong and passage.id not in told:
            return f"a lead to {passage.path}:{passage.line}"
    return ""
