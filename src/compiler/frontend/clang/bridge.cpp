#include "compiler/frontend/clang/bridge.h"

#include <clang/Basic/DiagnosticOptions.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Scope.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <cstring>

using namespace llvm;

asm(".pushsection .rodata\n"
    "opencl_base_header: .incbin \"" OPENCL_BASE_HEADER_PATH "\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" const char opencl_base_header[];

// The folder of the files that exist only in memory. Users never see its name.
#define MEMORY_FOLDER "/<weft>/"

namespace
{

// Shows the job's observer what Clang finds on disk.
class ObservedDisk : public vfs::ProxyFileSystem
{
  public:
    explicit ObservedDisk(const clang_job &job)
        : ProxyFileSystem(vfs::getRealFileSystem()), job(job)
    {
    }

    ErrorOr<vfs::Status> status(const Twine &path) override
    {
        ErrorOr<vfs::Status> found = ProxyFileSystem::status(path);
        if (!found)
            report(path, CLANG_PATH_MISSING);
        else
            report(path, found->isDirectory() ? CLANG_PATH_FOLDER : CLANG_PATH_FILE);
        return found;
    }

    // Reads the file at once, so that the observer and Clang see the same text.
    ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override
    {
        ErrorOr<vfs::Status> found = status(path);
        if (!found)
            return found.getError();
        if (found->isDirectory())
            return std::make_error_code(std::errc::is_a_directory);
        if (!found->isRegularFile()) // a pipe or a device may never end
            return std::make_error_code(std::errc::not_supported);
        if (job.file_limit && found->getSize() > job.file_limit)
            return std::make_error_code(std::errc::file_too_large);
        auto text = getUnderlyingFS().getBufferForFile(path, -1, true, /*IsVolatile=*/true);
        if (!text)
            return text.getError();
        report(path, CLANG_PATH_FILE, (*text)->getBuffer());
        return std::make_unique<ReadFile>(*found, std::move(*text));
    }

  private:
    struct ReadFile : vfs::File {
        ReadFile(const vfs::Status &found, std::unique_ptr<MemoryBuffer> text)
            : found(vfs::Status::copyWithNewSize(found, text->getBufferSize())),
              text(std::move(text))
        {
        }
        ErrorOr<vfs::Status> status() override
        {
            return found;
        }
        ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t, bool,
                                                         bool) override
        {
            return MemoryBuffer::getMemBufferCopy(text->getBuffer(), name);
        }
        std::error_code close() override
        {
            return {};
        }
        vfs::Status found;
        std::unique_ptr<MemoryBuffer> text;
    };

    void report(const Twine &path, clang_path_state state, StringRef text = {})
    {
        std::string name = path.str();
        clang_file file = {name.c_str(), text.data(), text.size()};
        if (job.saw_path && !StringRef(name).starts_with(MEMORY_FOLDER))
            job.saw_path(job.observer, &file, state);
    }

    const clang_job &job;
};

// Counts the preprocessor's work against the limit, and notices uses of the clock.
class ExpansionWatcher : public clang::PPCallbacks
{
  public:
    ExpansionWatcher(size_t limit, bool &used_clock) : limit(limit), used_clock(used_clock)
    {
    }

    void see(const clang::Token &token)
    {
        count(token.getLocation().isMacroID());
    }

    void MacroExpands(const clang::Token &name, const clang::MacroDefinition &definition,
                      clang::SourceRange, const clang::MacroArgs *) override
    {
        if (definition.getMacroInfo()->isBuiltinMacro())
            used_clock |= is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                                       name.getIdentifierInfo()->getName());
        count(2); // a macro may give no token at all, and still take time
    }

  private:
    // Clang would read on after a fatal diagnostic.
    void count(size_t tokens)
    {
        expanded += tokens;
        if (limit && expanded > limit)
            reportFatalUsageError("macros expand to more than the limit of " + Twine(limit) +
                                  " tokens");
    }

    size_t limit, expanded = 0;
    bool &used_clock;
};

// Clang declares a built-in function only when it finds nothing else of that name, so a program's
// own overload would hide all the others, and calls would silently convert to it. This puts them
// beside it, when the name next appears.
class OverloadKeeper
{
  public:
    void see(clang::CompilerInstance &compiler, const clang::Token &token)
    {
        if (token.isNot(clang::tok::identifier) || !compiler.hasSema())
            return;
        clang::IdentifierInfo *name = token.getIdentifierInfo();
        if (!name->getFETokenInfo() || restored.contains(name))
            return;
        clang::Sema &sema = compiler.getSema();
        SmallVector<clang::FunctionDecl *> own;
        for (clang::NamedDecl *found : sema.IdResolver.decls(name))
            if (auto *function = dyn_cast<clang::FunctionDecl>(found))
                if (function->hasAttr<clang::OverloadableAttr>())
                    own.push_back(function);
        if (!own.empty() && restored.insert(name).second)
            restore(sema, name, own);
    }

  private:
    static void restore(clang::Sema &sema, clang::IdentifierInfo *name,
                        ArrayRef<clang::FunctionDecl *> own)
    {
        clang::LookupResult built_ins(sema, name, own[0]->getLocation(),
                                      clang::Sema::LookupOrdinaryName);
        built_ins.suppressDiagnostics();
        sema.LookupBuiltin(built_ins);
        for (clang::NamedDecl *found : built_ins) {
            auto *built_in = dyn_cast<clang::FunctionDecl>(found);
            if (!built_in || !all_of(own, [&](clang::FunctionDecl *function) {
                    return sema.IsOverload(function, built_in, false);
                }))
                continue;
            sema.TUScope->AddDecl(built_in);
            sema.IdResolver.tryAddTopLevelDecl(built_in, name);
        }
    }

    DenseSet<const clang::IdentifierInfo *> restored;
};

class EmitModule : public clang::EmitLLVMOnlyAction
{
  public:
    explicit EmitModule(const clang_job &job) : EmitLLVMOnlyAction(unwrap(job.context)), job(job)
    {
    }

    bool used_clock = false;

  private:
    bool BeginSourceFileAction(clang::CompilerInstance &compiler) override
    {
        // For SPIR, Clang makes images and samplers target extension types, which no CPU's code
        // generator accepts. For an unknown architecture they are pointers, mangled the same.
        const_cast<Triple &>(compiler.getTarget().getTriple()).setArch(Triple::UnknownArch);
        clang::Preprocessor &preprocessor = compiler.getPreprocessor();
        auto expansions = std::make_unique<ExpansionWatcher>(job.token_limit, used_clock);
        preprocessor.setPreprocessToken(true); // also those of arguments, before they are used
        preprocessor.setTokenWatcher([&, watcher = expansions.get()](const clang::Token &token) {
            watcher->see(token);
            if (job.keep_overloads)
                overloads.see(compiler, token);
        });
        preprocessor.addPPCallbacks(std::move(expansions));
        return EmitLLVMOnlyAction::BeginSourceFileAction(compiler);
    }

    const clang_job &job;
    OverloadKeeper overloads;
};

std::string memory_path(StringRef name)
{
    return name.starts_with("/") ? name.str() : MEMORY_FOLDER + name.str();
}

IntrusiveRefCntPtr<vfs::FileSystem> make_file_system(const clang_job &job)
{
    auto files =
        makeIntrusiveRefCnt<vfs::OverlayFileSystem>(makeIntrusiveRefCnt<ObservedDisk>(job));
    auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
    files->pushOverlay(memory);
    auto add = [&](const clang_file &file) {
        memory->addFile(memory_path(file.name), 0,
                        MemoryBuffer::getMemBufferCopy(StringRef(file.text, file.size)));
    };
    add(job.source);
    memory->addFile(MEMORY_FOLDER "<clang>/opencl-c-base.h", 0,
                    MemoryBuffer::getMemBuffer(opencl_base_header));
    for_each(ArrayRef(job.headers, job.header_count), add);
    return files;
}

const char *const fixed_arguments[] = {
    "-triple=spir64-unknown-unknown",
    "-xcl",
    "-O2",
    "-disable-llvm-passes",
    "-relaxed-aliasing",
    "-fdeclare-opencl-builtins",
    "-finclude-default-header",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-I" MEMORY_FOLDER,
    "-isystem" MEMORY_FOLDER "<clang>",
    "-fmacro-prefix-map=" MEMORY_FOLDER "=",
    "-fdebug-prefix-map=" MEMORY_FOLDER "=",
    "-fdebug-compilation-dir=.",
};

bool read_arguments(const clang_job &job, clang::CompilerInvocation &invocation, raw_ostream &log)
{
    std::string input = memory_path(job.source.name);
    SmallVector<const char *, 128> arguments(ArrayRef<const char *>{fixed_arguments});
    arguments.append(job.arguments, job.arguments + job.argument_count);
    arguments.push_back(input.c_str());

    clang::DiagnosticOptions options;
    clang::TextDiagnosticPrinter printer(log, options);
    clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, false);
    return clang::CompilerInvocation::CreateFromArgs(invocation, arguments, diagnostics);
}

char *copy_without_memory_folder(StringRef log)
{
    SmallVector<StringRef> pieces;
    log.split(pieces, MEMORY_FOLDER);
    return strdup(join(pieces, "").c_str());
}

} // namespace

clang_result clang_compile(const clang_job *job)
{
    clang_result result = {};
    std::string log;
    raw_string_ostream stream(log);
    clang::CompilerInstance compiler;
    if (read_arguments(*job, compiler.getInvocation(), stream)) {
        compiler.setVirtualFileSystem(make_file_system(*job));
        compiler.createDiagnostics(
            new clang::TextDiagnosticPrinter(stream, compiler.getDiagnosticOpts()));
        compiler.setVerboseOutputStream(stream);
        EmitModule action(*job);
        if (compiler.ExecuteAction(action))
            result.module = wrap(action.takeModule().release());
        result.used_clock = action.used_clock;
    }
    if (result.module)
        unwrap(result.module)->setTargetTriple(Triple("spir64-unknown-unknown"));
    result.log = copy_without_memory_folder(log);
    return result;
}
