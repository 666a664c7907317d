namespace Cudafy.Atomics;

// Each changes `address` in one step, and returns its old value.
public static class AtomicFunctions
{
    [Intrinsic("atomic_add")] public static extern int atomicAdd(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_add")] public static extern uint atomicAdd(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_add")] public static extern long atomicAdd(this GThread thread, ref long address, long val);
    [Intrinsic("atomic_add")] public static extern ulong atomicAdd(this GThread thread, ref ulong address, ulong val);
    [Intrinsic("atomic_add")] public static extern double atomicAdd(this GThread thread, ref double address, double val);
    [Intrinsic("atomic_add")] public static extern float atomicAdd(this GThread thread, ref float address, float val);
    [Intrinsic("atomic_sub")] public static extern int atomicSub(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_sub")] public static extern uint atomicSub(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_exch")] public static extern int atomicExch(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_exch")] public static extern uint atomicExch(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_exch")] public static extern ulong atomicExch(this GThread thread, ref ulong address, ulong val);
    [Intrinsic("atomic_exch")] public static extern float atomicExch(this GThread thread, ref float address, float val);
    [Intrinsic("atomic_min")] public static extern int atomicMin(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_min")] public static extern uint atomicMin(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_max")] public static extern int atomicMax(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_max")] public static extern uint atomicMax(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_and")] public static extern int atomicAnd(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_and")] public static extern uint atomicAnd(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_or")] public static extern int atomicOr(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_or")] public static extern uint atomicOr(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_xor")] public static extern int atomicXor(this GThread thread, ref int address, int val);
    [Intrinsic("atomic_xor")] public static extern uint atomicXor(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_inc")] public static extern uint atomicInc(this GThread thread, ref uint address, uint val);
    [Intrinsic("atomic_dec")] public static extern uint atomicDec(this GThread thread, ref uint address, uint val);

    [Intrinsic("atomic_cas")]
    public static extern int atomicCAS(this GThread thread, ref int address, int compare, int val);
    [Intrinsic("atomic_cas")]
    public static extern uint atomicCAS(this GThread thread, ref uint address, uint compare, uint val);
    [Intrinsic("atomic_cas")]
    public static extern ulong atomicCAS(this GThread thread, ref ulong address, ulong compare, ulong val);

    [Inline] public static uint atomicIncEx(this GThread thread, ref uint address) =>
        atomicInc(thread, ref address, 0xFFFFFFFF);
    [Inline] public static uint atomicDecEx(this GThread thread, ref uint address) =>
        atomicDec(thread, ref address, 0xFFFFFFFF);
}
