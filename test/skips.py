"""A lit format in which a test is skipped only for a reason that nobody can install away."""

import lit.formats
import lit.Test
from lit.BooleanExpression import BooleanExpression
from lit.TestRunner import parseIntegratedTestScript


class ShTestWithoutSilentSkips(lit.formats.ShTest):
    """`config.ruled_out` maps each feature that the processor or the build's options rule out to
    the reason. A test that lacks any other feature fails. `config.folder_requires` is like a
    REQUIRES line in every test of a folder."""

    def execute(self, test, lit_config):
        config = test.config
        script = parseIntegratedTestScript(test)
        if isinstance(script, lit.Test.Result) and script.code != lit.Test.UNSUPPORTED:
            return script

        def unmet(features):
            needs = test.requires + config.folder_requires
            return [need for need in needs if not BooleanExpression.evaluate(need, features)]

        if missing := unmet(config.available_features | set(config.ruled_out)):
            advice = "utils/packages.txt lists the packages, and docs/contributing.md the rest"
            return lit.Test.Result(lit.Test.FAIL, f"This machine lacks {missing}: {advice}.")
        reasons = [config.ruled_out.get(need, need) for need in unmet(config.available_features)]
        reasons += [f"it cannot run with {name}" for name in test.getUnsupportedFeatures()]
        if config.unsupported:
            return lit.Test.Result(lit.Test.FAIL, "Set config.folder_requires, which says why.")
        if reasons:
            print(f"\nSKIPPED {test.getFullName()}: {'; '.join(reasons)}", flush=True)
            return lit.Test.Result(lit.Test.UNSUPPORTED, "; ".join(reasons))
        test.requires, test.unsupported, test.xfails = [], [], []
        return super().execute(test, lit_config)
