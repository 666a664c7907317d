from translator.cuda.emit import emit
from translator.cuda.lines import on_one_line
from translator.cuda.signatures import Parameter
from translator.ir import nodes as ir
from translator.ir import plan
from translator.ir.symbols import Function, Module, Variable
from translator.ir.types import FLOAT32, INT32, ArrayType


def empty_kernel(name, **traits):
    parameters = [Variable("a", ArrayType(FLOAT32)), Variable("grid", INT32)]
    return Function(name, parameters, body=ir.Block(()), is_kernel=True, **traits)


def test_the_records_are_the_signatures_in_the_text():
    plain, tuned = empty_kernel("Scale"), empty_kernel("Scale_tuned", max_block_threads=256)
    variant = plan.Variant(tuned, (plan.Aligned(0, 16),), restricted=(0,))
    emitted = emit(Module([plain], variants={plain: [variant]}))

    own = (Parameter("const float*", "a"), Parameter("int", "aLen0", is_length=True), Parameter("int", "grid"))
    assert emitted.kernels[plain].parameters == own
    assert emitted.kernels[tuned].parameters[0].type == "const float* __restrict__"
    assert emitted.kernels[tuned].max_block_threads == 256
    assert list(emitted.launchers) == [plain]
    assert (emitted.launchers[plain].name, emitted.launchers[plain].parameters[3:]) == ("launch_Scale", own)
    for signature in (*emitted.kernels.values(), *emitted.launchers.values()):
        assert on_one_line(signature.text) in " ".join(emitted.text.split())
