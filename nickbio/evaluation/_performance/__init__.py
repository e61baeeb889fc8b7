"""From held-out predictions to scores, hazards, calibration and their intervals."""
