using System;
using Cudafy.Host;
using Cudafy.Translator;

GPGPU gpu = CudafyHost.GetDevice();
int[] o = gpu.Allocate<int>(1);

gpu.LaunchGrid(1, 1).Answer(o);
Show();
Library.LaunchOwn(gpu, o);
Show();
gpu.CopyToConstantMemory(new[] { 50 }, Library.Weights);
gpu.LaunchGrid(1, 1).Weigh(o);
Show();
gpu.LoadModule(CudafyTranslator.Cudafy(typeof(Kernels)));
gpu.Launch().Which(o);
Show();
gpu.LoadModule(Library.Module);
gpu.Launch().Which(o);
Show();

void Show() => Console.WriteLine(gpu.GetValue(o, 0));
