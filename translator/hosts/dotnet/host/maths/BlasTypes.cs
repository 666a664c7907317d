namespace Cudafy.Maths.BLAS.Types;

public enum cublasOperation
{
    N = 0, // CUBLAS_OP_N
    T = 1, // CUBLAS_OP_T
    C = 2, // CUBLAS_OP_C
}

public enum cublasFillMode
{
    Lower = 0, // CUBLAS_FILL_MODE_LOWER
    Upper = 1, // CUBLAS_FILL_MODE_UPPER
}

public enum cublasDiagType
{
    NonUnit = 0, // CUBLAS_DIAG_NON_UNIT
    Unit = 1, // CUBLAS_DIAG_UNIT
}

public enum cublasSideMode
{
    Left = 0, // CUBLAS_SIDE_LEFT
    Right = 1, // CUBLAS_SIDE_RIGHT
}

public enum cublasPointerMode
{
    Host = 0, // CUBLAS_POINTER_MODE_HOST
    Device = 1, // CUBLAS_POINTER_MODE_DEVICE
}
