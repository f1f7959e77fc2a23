# shellcheck shell=bash
# Sourced after scripts/system.sh: fetches the .NET SDK, and builds with no need of NuGet.

# Later SDKs leave netstandard2.1's reference assemblies to NuGet.
dotnet_prefix=${project:?}/target/dotnet
if [[ ! -x $dotnet_prefix/lib/dotnet/dotnet ]]; then
    micromamba create --yes --quiet --prefix "$dotnet_prefix" --channel conda-forge dotnet-sdk=8 dotnet-runtime=8 >&2
fi
export DOTNET_ROOT=$dotnet_prefix/lib/dotnet DOTNET_CLI_HOME=$dotnet_prefix/home
export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1
export DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 DOTNET_EnableDiagnostics=0 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
export PATH=$DOTNET_ROOT:$PATH

# Builds the project $1 into the folder $2. Every warning is an error, the analysers' too.
build_csharp() {
    dotnet build "$1" --configuration Release --output "$2" --artifacts-path "$dotnet_prefix/artifacts" \
        --source "$dotnet_prefix/bin" --disable-build-servers --verbosity quiet -maxcpucount:1 -warnaserror
}
