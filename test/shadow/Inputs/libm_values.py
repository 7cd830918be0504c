"""Writes libm_values.inc. mpmath shares no code with MPFR; only this script needs it."""

import mpmath as m

m.mp.dps = 60
REAL = """acos asin asinh atan atanh cbrt cos cosh erf erfc exp expm1 log log10 log1p sin sinh sqrt
tan tanh"""
COMPLEX = "exp log sqrt sin cos tan sinh cosh tanh asin acos atan asinh acosh atanh"
x, y = m.mpf(2) / 7, m.mpf(5) / 3
z = m.mpc(-y, x)

values = {f"{name}(x)": getattr(m, name)(x) for name in REAL.split()}
values |= {
    "acosh(y)": m.acosh(y),
    "atan2(x, -y)": m.atan2(x, -y),
    "exp2(x)": 2**x,
    "hypot(x, y)": m.hypot(x, y),
    "lgamma(x)": m.loggamma(x),
    "log2(x)": m.log(x, 2),
    "pow(x, y)": x**y,
    "tgamma(x)": m.gamma(x),
    "fabs(z)": abs(z),
    "carg(z)": m.arg(z),
}
results = {f"{name}(z)": getattr(m, name)(z) for name in COMPLEX.split()} | {"pow(z, z)": z**z}
for call, result in results.items():
    values |= {f"creal({call})": result.real, f"cimag({call})": result.imag}

print("// Written by libm_values.py, for x = 2/7, y = 5/3 and z = -y + x i.")
for call, value in values.items():
    print(f'VALUE({call}, "{m.nstr(value, 42)}");')
