    #[tool(description = "$head $guide")]
    async fn $name(&self, Parameters(arguments): Parameters<$Name>) -> String {
        let $Name { $target, $filter, limit, $flag, detail } = arguments;
        $body
    }

