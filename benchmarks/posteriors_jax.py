"""The posterior of `posteriors.py`, by a model in JAX and NumPyro under nutpie's sampler."""

import json

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import nutpie
from jax.flatten_util import ravel_pytree
from numpyro import distributions
from numpyro.diagnostics import effective_sample_size
from numpyro.infer.util import initialize_model
from nutpie.compiled_pyfunc import from_pyfunc

jax.config.update("jax_enable_x64", True)
DATA = dict(np.load("trials.npz"))
PRIORS = {
    "x_size": distributions.Uniform(0.5, 1),
    "x_color": distributions.Uniform(0.5, 1),
    "mu": distributions.Normal(1.5, 1),
    "tau": distributions.HalfNormal(1),
    "usual_price": distributions.Normal(0, 0.5),
    "spread": distributions.HalfNormal(0.3),
}


def study():
    *trust, mu, tau, usual, spread = (numpyro.sample(*each) for each in PRIORS.items())
    everyone = len(DATA["counts"]), 1, 1
    keen = numpyro.sample("keen", distributions.LogNormal(mu, tau).expand(everyone))
    thrift = numpyro.sample("thrift", distributions.Normal(usual, spread).expand(everyone))
    trust = jnp.array(trust)
    heard = jax.nn.log_softmax(DATA["true"] @ jnp.log(trust) + DATA["false"] @ jnp.log1p(-trust))
    said = jax.nn.log_softmax(keen * (heard[..., 0] - thrift * DATA["lengths"]))
    numpyro.factor("trials", jnp.vdot(DATA["counts"], said))


model = initialize_model(jax.random.key(0), study)
first, unflatten = ravel_pytree(model.param_info.z)
energy = jax.jit(jax.value_and_grad(lambda point: model.potential_fn(unflatten(point))))


def log_density(point):
    value, slopes = energy(point)
    return -float(value), -np.asarray(slopes)


def keeper(*seeds):
    return lambda point: {"point": point}


compiled = from_pyfunc(
    first.size, lambda: log_density, keeper, [np.dtype(float)], [first.shape], ["point"]
)
trace = nutpie.sample(compiled, draws=2000, tune=400, chains=2, seed=1, progress_bar=False)
points = trace.posterior["point"].values
drawn = jax.vmap(lambda point: model.postprocess_fn(unflatten(point)))(np.concatenate(points))
found = {name: (float(drawn[name].mean()), float(drawn[name].std())) for name in PRIORS}
print(json.dumps(found | {"effective": float(effective_sample_size(points).min())}))
