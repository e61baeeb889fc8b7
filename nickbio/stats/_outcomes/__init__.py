"""The kinds of outcome, with their metrics, folds and calibration."""
