using System;

namespace Cudafy
{
    public class CudafyException(Exception? inner, string message) : Exception(message, inner)
    {
        public CudafyException(string message) : this(null, message) { }

        public CudafyException(string errMsg, params object[] args) : this(string.Format(errMsg, args)) { }
    }

    /// <summary>Programs catch these two exceptions, but with no translation at run time neither is thrown.</summary>
    public class CudafyCompileException(string message) : CudafyException(message);

    public class CudafyLanguageException(string message) : CudafyException(message);
}

namespace Cudafy.Host
{
    public class CudafyHostException(Exception? inner, string message) : CudafyException(inner, message)
    {
        public CudafyHostException(string message) : this(null, message) { }

        public CudafyHostException(string errMsg, params object[] args) : this(string.Format(errMsg, args)) { }
    }
}
