from cython_ext.evaluator import Evaluation

class NoisyEvaluation(Evaluation):
    def __init__(self, exact: Evaluation, error: int, seed: int) -> None: ...
