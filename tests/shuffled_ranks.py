"""TDS ranks in one process, whose messages come in any order."""

import random


class ShuffledRanks:
    def __init__(self, ranks, seed):
        self.ranks, self.root, self.messages, self.random = ranks, ranks[0], [], random.Random(seed)

    def step(self):
        rank = self.random.choice(self.ranks)
        rank.work_for(0)
        self.messages += rank.messages()
        if self.messages:
            number, message = self.messages.pop(self.random.randrange(len(self.messages)))
            self.ranks[number].receive(message)

    def finish_round(self):
        while not self.root.round_is_over:
            self.step()
        return True
