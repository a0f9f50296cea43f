# What the searchers cimport.

from cython_ext.attack_map cimport holds  # no-cython-lint
from searchers.policy._features cimport PositionFeatures, find_position_features  # no-cython-lint
from searchers.policy._policy cimport LOGIT_SCALE, Policy, find_logits, find_policy_gaps, logit_of  # no-cython-lint
