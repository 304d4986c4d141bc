from hypothesis import HealthCheck, settings

# Seeded, and free of deadlines: a first call may have to compile.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
