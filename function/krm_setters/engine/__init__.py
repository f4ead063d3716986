"""The steps that every operation goes through: collect, resolve, plan and finish."""
