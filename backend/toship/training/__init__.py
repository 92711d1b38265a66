"""Trains a metric on a team's ratings, and reports on it. Only `toship.training.neural` imports torch.

Rated *segments* are *split* by document into three sides: for training, for choosing and held out. A *recipe* names
the pretraining that comes before the regression on the ratings. A *course* is one whole run, made of *stages*.
"""
