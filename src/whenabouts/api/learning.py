"""Learn a prior, measure how well it predicts, and choose what to find out next."""

from whenabouts.answers.advice import Advice
from whenabouts.answers.evaluation import Evaluation
from whenabouts.answers.learned import Learned
from whenabouts.api.advising import next_questions
from whenabouts.api.fitting import evaluate, fit, save_prior
from whenabouts.api.priors import read_prior
from whenabouts.model.fitted import Fitted

__all__ = [
    "Advice", "Evaluation", "Fitted", "Learned", "evaluate", "fit", "next_questions", "read_prior",
    "save_prior",
]  # fmt: skip
