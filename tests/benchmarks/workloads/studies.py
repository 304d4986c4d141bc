"""Every study with its defaults, and the landscape studies against values that were computed independently."""

from time import perf_counter

from evoscope.engine import Study


def workloads():
    return []


def times():
    for name, study in Study.members.items():
        for trial in study.trials:
            Study.named(name, trial).result()
        began = last = perf_counter()
        first, longest = None, 0
        for _, report in study().run():
            longest = max(longest, perf_counter() - last)
            first = first or (report().pictures and perf_counter() - began)
            last = perf_counter()
        report()
        print(
            f"{name:<24}first picture {first:.2f} s (goal: 2), "
            f"all {perf_counter() - began:.1f} s (goal: 20), longest turn {longest:.2f} s"
        )


def landscapes():
    rows = Study.named("correlation-length", {}).result().rows
    worst = max(abs(row["tau"] / row["exact"] - 1) for row in rows)
    print(f"Correlation lengths: at most {worst:.1%} from the formula (goal: 5%)")
    expected = {
        "random": [-0.825, -0.513, -0.340, -0.204, -0.002],
        "adjacent": [-0.825, -0.529, -0.348, -0.229, -0.004],
    }
    for neighbours, values in expected.items():
        settings = ({"problem": "nk", "bits": 12, "k": k, "neighbours": neighbours} for k in (0, 1, 2, 3, 11))
        found = [Study.named("fitness-distance", one).result().rows[0]["correlation"] for one in settings]
        worst = max(abs(ours - theirs) for ours, theirs in zip(found, values, strict=True))
        print(
            f"Fitness-distance, {neighbours} NK: {', '.join(f'{x:.3f}' for x in found)}; "
            f"at most {worst:.3f} off (goal: 0.03)"
        )


CHECKS = {"studies-times": times, "studies-landscapes": landscapes}
