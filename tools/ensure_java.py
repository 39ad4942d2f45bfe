"""Put a JDK into this Python environment, unless the machine has one that Spark supports."""

import ssl
import sys
import warnings
from pathlib import Path

import conda_forge
from cryptography import x509
from cryptography.hazmat.primitives.serialization import NoEncryption, pkcs12

from adnoun.core.errors import UserError
from adnoun.io.jars import OWN_JDK, java_home


def trust_as_the_machine_does(home: Path) -> None:
    """A new JDK has its own list of authorities, which lacks that of an institution's proxy."""
    warnings.simplefilter("ignore")  # some old root certificates break newer rules of form
    authorities = ssl.create_default_context().get_ca_certs(binary_form=True)
    entries = [
        pkcs12.PKCS12Certificate(x509.load_der_x509_certificate(authority), str(number).encode())
        for number, authority in enumerate(authorities)
    ]
    if entries:
        store = pkcs12.serialize_java_truststore(entries, NoEncryption())
        (home / "lib" / "security" / "jssecacerts").write_bytes(store)


try:
    java_home()
except UserError as no_java:
    print(f"No suitable Java found: installing OpenJDK 21 into {OWN_JDK}.", file=sys.stderr)
    try:
        conda_forge.install(str(OWN_JDK), "openjdk=21")
    except Exception:  # no network, or no build for this machine: the cure is the same
        sys.exit(str(no_java))
    trust_as_the_machine_does(java_home())
