# Hidden inputs follow from the seed, so keep it from students. `autograder init` draws a new one.
seed: 20270102

assignments:
  least_squares:
    title: Least squares
  model_evaluation:
    title: Model evaluation
  feature_selection:
    title: Feature selection
