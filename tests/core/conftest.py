import pytest

from tests.pipelines import tiny_pipeline


@pytest.fixture
def saved_pipeline(tmp_path, monkeypatch):
    monkeypatch.setattr("core.diffusion.memory.has_fast_bfloat16", lambda: False)

    def save(kind):
        pipeline = tiny_pipeline(kind)
        pipeline.save_pretrained(tmp_path / kind)
        return pipeline, str(tmp_path / kind)

    return save
