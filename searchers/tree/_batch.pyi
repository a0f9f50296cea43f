from typing import final

from searchers.tree._walker import Walker

@final
class BatchWalker(Walker): ...
