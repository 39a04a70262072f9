# Hidden inputs follow from the seed, so keep it from students. `autograder init` draws a new one.
seed: 20270102

# To take points off for lateness, set these and give an assignment `due: 2027-03-05 23:59`.
# timezone: Europe/Berlin
# late: {grace_minutes: 15, percent_per_day: 10, max_percent: 50}

assignments:
  least_squares:
    title: Least squares
  model_evaluation:
    title: Model evaluation
  feature_selection:
    title: Feature selection
