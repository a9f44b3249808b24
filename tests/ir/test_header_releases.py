import pytest

from nirls_ir.opinfo.versions import Version, only
from nirls_ir.text.document import Document


@pytest.mark.parametrize(
    ("field", "allowed"),
    [("subgroup_size: 0", ["25.0"]), ("max_subgroup_size: 128", ["26.1"]), ("name: t", ["25.0", "26.1"])],
)
def test_the_header_tells_the_release(field, allowed):
    text = (
        f"shader: MESA_SHADER_FRAGMENT\n{field}\nimpl main {{\nblock b0:\n32 %0 = undefined\nblock b1:\n}}\n"
    )
    releases = Document(text).dumps[0].shader.releases
    assert [each for each in ("25.0", "26.1") if releases.overlaps(only(Version.parse(each)))] == allowed
