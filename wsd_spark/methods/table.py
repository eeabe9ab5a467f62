"""Every method, by name."""

from wsd_spark.methods.adagram.method import AdaGramMethod
from wsd_spark.methods.encoder.method import EncoderMethod
from wsd_spark.methods.ice.method import IceMethod
from wsd_spark.methods.method import Method

METHODS: dict[str, Method] = {method.name: method for method in (IceMethod(), AdaGramMethod(), EncoderMethod())}
