namespace Cudafy.Rand;

// cuRAND's device functions. They need cuRAND's headers, and run on the `gpu` back end only.
public static unsafe class RandomExt
{
    [External("curand_init", "<curand_kernel.h>")]
    public static extern void curand_init(this GThread thread, ulong seed, ulong subsequence, ulong offset,
        ref RandStateXORWOW state);
    [External("skipahead_sequence", "<curand_kernel.h>")]
    public static extern void skipahead_sequence(this GThread thread, ulong n, ref RandStateXORWOW state);

    [External("curand", "<curand_kernel.h>")]
    public static extern uint curand(this GThread thread, ref RandStateXORWOW state);
    [External("curand", "<curand_kernel.h>")]
    public static extern uint curand(this GThread thread, ref RandStateSobol32 state);
    [External("curand", "<curand_kernel.h>")]
    public static extern uint curand(this GThread thread, ref RandStateScrambledSobol32 state);
    [External("curand", "<curand_kernel.h>")]
    public static extern ulong curand(this GThread thread, ref RandStateSobol64 state);
    [External("curand", "<curand_kernel.h>")]
    public static extern ulong curand(this GThread thread, ref RandStateScrambledSobol64 state);

    [External("skipahead", "<curand_kernel.h>")]
    public static extern void skipahead(this GThread thread, ulong n, ref RandStateXORWOW state);
    [External("skipahead", "<curand_kernel.h>")]
    public static extern void skipahead(this GThread thread, uint n, ref RandStateSobol32 state);
    [External("skipahead", "<curand_kernel.h>")]
    public static extern void skipahead(this GThread thread, uint n, ref RandStateScrambledSobol32 state);
    [External("skipahead", "<curand_kernel.h>")]
    public static extern void skipahead(this GThread thread, ulong n, ref RandStateSobol64 state);
    [External("skipahead", "<curand_kernel.h>")]
    public static extern void skipahead(this GThread thread, ulong n, ref RandStateScrambledSobol64 state);

    // `S` is any of the states.
    [External("curand_uniform", "<curand_kernel.h>")]
    public static extern float curand_uniform<S>(this GThread thread, ref S state);
    [External("curand_uniform_double", "<curand_kernel.h>")]
    public static extern double curand_uniform_double<S>(this GThread thread, ref S state);
    [External("curand_normal", "<curand_kernel.h>")]
    public static extern float curand_normal<S>(this GThread thread, ref S state);
    [External("curand_normal_double", "<curand_kernel.h>")]
    public static extern double curand_normal_double<S>(this GThread thread, ref S state);
    [External("curand_log_normal", "<curand_kernel.h>")]
    public static extern float curand_log_normal<S>(this GThread thread, ref S state, float mean, float stddev);

    // CUDAfy declares the result as a float.
    [Inline] public static float curand_log_normal_double<S>(this GThread thread,
        ref S state, double mean, double stddev) =>
        (float)LogNormal(ref state, mean, stddev);
    [External("curand_log_normal_double", "<curand_kernel.h>")]
    static extern double LogNormal<S>(ref S state, double mean, double stddev);

    // CUDAfy passes a Sobol state as the first element of an array.
    [Inline] public static uint curand(this GThread thread, RandStateSobol32[] state) => curand(thread, ref state[0]);
    [Inline] public static uint curand(this GThread thread, RandStateScrambledSobol32[] state) =>
        curand(thread, ref state[0]);
    [Inline] public static ulong curand(this GThread thread, RandStateSobol64[] state) => curand(thread, ref state[0]);
    [Inline] public static ulong curand(this GThread thread, RandStateScrambledSobol64[] state) =>
        curand(thread, ref state[0]);

    public static void curand_init(this GThread thread, RandDirectionVectors32 direction_vectors,
        uint offset, ref RandStateSobol32 state) =>
        Start(direction_vectors.direction_vectors, offset, ref state);
    [External("curand_init", "<curand_kernel.h>")]
    static extern void Start(uint* vectors, uint offset, ref RandStateSobol32 state);
    public static void curand_init(this GThread thread, RandDirectionVectors32 direction_vectors,
        uint scramble_c, uint offset, ref RandStateScrambledSobol32 state) =>
        Start(direction_vectors.direction_vectors, scramble_c, offset, ref state);
    [External("curand_init", "<curand_kernel.h>")]
    static extern void Start(uint* vectors, uint scramble_c, uint offset, ref RandStateScrambledSobol32 state);
    public static void curand_init(this GThread thread, RandDirectionVectors64 direction_vectors,
        ulong offset, ref RandStateSobol64 state) =>
        Start(direction_vectors.direction_vectors, offset, ref state);
    [External("curand_init", "<curand_kernel.h>")]
    static extern void Start(ulong* vectors, ulong offset, ref RandStateSobol64 state);
    public static void curand_init(this GThread thread, RandDirectionVectors64 direction_vectors,
        ulong scramble_c, ulong offset, ref RandStateScrambledSobol64 state) =>
        Start(direction_vectors.direction_vectors, scramble_c, offset, ref state);
    [External("curand_init", "<curand_kernel.h>")]
    static extern void Start(ulong* vectors, ulong scramble_c, ulong offset, ref RandStateScrambledSobol64 state);

    [Unavailable("CUDAfy misspelt this name and could not translate it; call curand_init")]
    public static extern void curand_int(this GThread thread, params object[] arguments);
}
