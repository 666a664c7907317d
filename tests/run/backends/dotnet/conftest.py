import pytest

import translator
from translator.run.backends.dotnet.backend import DotnetBackend
from translator.run.module import LoadedModule


@pytest.fixture(scope="session")
def on_dotnet():
    """Loads paths on the .NET back end."""

    def load(*paths, **options):
        translation = translator.translate(*paths, **options)
        return LoadedModule(translation, lambda translation: DotnetBackend(translation, paths))

    return load
